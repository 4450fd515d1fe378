#include "cldiag/os/folders.hpp"

#include "cldiag/os/this_process.hpp"
#include "win32.hpp"

namespace cldiag::os {

const char* temporary_variable() { return "TEMP"; }

Lines temporary_folders() { return {environment("TEMP").value_or("."), environment("LOCALAPPDATA").value_or(".")}; }

std::string state_folder() {
  for (const char* variable : {"LOCALAPPDATA", "TEMP"}) {
    const std::string parent = environment(variable).value_or("");
    if (!parent.empty() && make_folders(parent + "\\cldiag")) return parent + "\\cldiag";
  }
  return "";
}

// The temporary folders lie in the user's profile, and hand their permissions down.
bool make_private_folder(const std::string& path) { return CreateDirectoryW(wide(path).c_str(), nullptr) != 0; }

}  // namespace cldiag::os
