#include "cldiag/os/saving.hpp"

#include <cerrno>
#include <cstring>

#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "native_path.hpp"

namespace cldiag::os {
namespace {

std::string folder_of(const std::string& path) { return utf8(native(path).parent_path()); }

}  // namespace

std::string write_file(const std::string& path, std::string_view content) {
  // A pipe or a device must not be replaced by a regular file.
  if (fs::is_other(status_of(path))) return write_in_place(path, content);
  const std::string target = real_path(path);
  const Scratch draft(folder_of(target));
  if (std::string problem = write_in_place(draft.path(), content, true); !problem.empty()) return problem;
  std::error_code ignored;
  if (exists(target)) fs::permissions(native(draft.path()), status_of(target).permissions(), ignored);
  return rename_entry(draft.path(), target);
}

std::string why_unwritable(const std::string& path) {
  if (is_folder(path)) return "it is a folder";
  if (fs::is_other(status_of(path))) return "";
  if (exists(path) && !open_file(path, "ab")) return std::strerror(errno);
  return write_in_place(Scratch(folder_of(real_path(path))).path(), "");
}

}  // namespace cldiag::os
