#include "cldiag/os/folders.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "cldiag/os/this_process.hpp"

namespace cldiag::os {

const char* temporary_variable() { return "TMPDIR"; }

Lines temporary_folders() {
  Lines folders{"/tmp", "/var/tmp", "/dev/shm"};
  if (const std::string chosen = environment("TMPDIR").value_or(""); !chosen.empty())
    folders.insert(folders.begin(), chosen);
  return folders;
}

std::string state_folder() {
  const std::string state = environment("XDG_STATE_HOME").value_or("");
  const std::string home = environment("HOME").value_or("");
  std::string usual = (state.empty() ? home + "/.local/state" : state) + "/cldiag";
  if ((!state.empty() || !home.empty()) && make_folders(usual) && access(usual.c_str(), W_OK) == 0) {
    chmod(usual.c_str(), 0700);  // It holds the user's kernels.
    return usual;
  }
  // Anyone can write to /var/tmp, so the folder there counts only if it is this user's own.
  std::string shared = text("/var/tmp/cldiag-{}", getuid());
  mkdir(shared.c_str(), 0700);
  struct stat info {};
  if (lstat(shared.c_str(), &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == getuid()) return shared;
  return "";
}

bool make_private_folder(const std::string& path) { return mkdir(path.c_str(), 0700) == 0; }

}  // namespace cldiag::os
