#include "cldiag/capture/folder_files.hpp"

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::capture {

FolderFiles::FolderFiles(const std::string& folder) : top_(os::real_path(folder)), folder_(current_folder(top_)) {
  if (!os::is_folder(folder_)) throw Refusal(os::exists(folder_) ? "it is not a folder" : "there is no such folder");
}

bool FolderFiles::has(const std::string& name) const { return os::exists(path_of(name)); }

std::uint64_t FolderFiles::size_of(const std::string& name) const {
  const std::string path = path_of(name);
  if (!os::is_inside(path, top_)) throw Refusal(text("{} is a link that leads outside the folder", name));
  if (!os::is_file(path)) throw Refusal(text("{} is {}", name, os::exists(path) ? "not a regular file" : "missing"));
  return os::file_size(path);
}

std::string FolderFiles::file(const std::string& name) const {
  std::string content(size_of(name), '\0');
  const os::File opened = os::open_file(path_of(name), "rb");
  if (!opened || std::fread(content.data(), 1, content.size(), opened.get()) != content.size())
    throw Refusal(text("{} cannot be read: {}", name, os::errno_text()));
  return content;
}

std::string FolderFiles::binary(const std::string& name) const {
  limits::binary.require(size_of(name), name);
  if (size_of(name) == 0) throw Refusal(text("{} is empty", name));
  return file(name);
}

// A source keeps its bytes, since its string literals do; only a byte-order mark says that it has to be decoded.
std::string FolderFiles::source(const std::string& name) {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  limits::source.require(source_bytes_ += size_of(name), text("with {}, its source", name));
  std::string bytes = file(name);
  // A further mark would go only when a child loads its copy, whose text would then not be the one that was checked.
  if (bytes.starts_with(utf8_mark) || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    bytes = replaced(decode_text(bytes), utf8_mark, "");
  return without_marker_flags(std::move(bytes));
}

std::map<std::string, std::string> FolderFiles::headers(const std::string& subfolder) {
  std::map<std::string, std::string> all;
  for (const std::string& path : os::list_folder(path_of(subfolder))) {
    const std::string name = os::file_name(path);
    if (!is_plain_name(name) || name.starts_with("._")) continue;
    limits::headers.require(all.size() + 1, "it");
    all[name] = source(text("{}/{}", subfolder, name));
  }
  return all;
}

}  // namespace cldiag::capture
