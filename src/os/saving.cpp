#include "cldiag/os/saving.hpp"

#include <cerrno>
#include <cstring>

#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "native_path.hpp"

namespace cldiag::os {
namespace {

std::string draft_of(const std::string& path) { return text("{}.{}.part", path, process_id()); }

}  // namespace

std::string write_file(const std::string& path, std::string_view content) {
  // A pipe or a device must not be replaced by a regular file.
  if (fs::is_other(status_of(path))) return write_in_place(path, content);
  const std::string target = real_path(path);
  const std::string draft = draft_of(target);
  std::string problem = write_in_place(draft, content, true);
  std::error_code error;
  if (problem.empty() && exists(target)) fs::permissions(native(draft), status_of(target).permissions(), error);
  if (problem.empty()) fs::rename(native(draft), native(target), error);
  if (problem.empty() && error) problem = error.message();
  if (!problem.empty()) fs::remove(native(draft), error);
  return problem;
}

std::string why_unwritable(const std::string& path) {
  if (is_folder(path)) return "it is a folder";
  if (fs::is_other(status_of(path))) return "";
  if (exists(path) && !open_file(path, "ab")) return std::strerror(errno);
  const std::string draft = draft_of(real_path(path));
  std::string problem = write_in_place(draft, "");
  remove_tree(draft);
  return problem;
}

}  // namespace cldiag::os
