#pragma once

#include <cstdint>

#include "cldiag/base/text.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/scratch.hpp"

namespace cldiag::os {

/// Where programs keep their caches, as advice names it.
std::string cache_folder_text();

bool exists(const std::string& path);

bool is_folder(const std::string& path);

/// A regular one, and no pipe or device.
bool is_file(const std::string& path);

/// Of a regular file; 0 for anything else.
std::uint64_t file_size(const std::string& path);

/// Whether the two paths lead to one file, by any link or spelling, or would once it was made.
bool is_same_file(const std::string& one, const std::string& other);

/// Whether the path lies in the folder, once all links are resolved.
bool is_inside(const std::string& path, const std::string& folder);

/// Makes it the working folder.
bool enter_folder(const std::string& path);

void remove_tree(const std::string& path);

/// In one step. It replaces a file or a link that has the new name. Returns why not, or nothing.
std::string rename_entry(const std::string& from, const std::string& to);

/// Full paths of the entries whose names start with `prefix`, sorted.
Lines list_folder(const std::string& path, std::string_view prefix = {});

/// Full paths of the regular files in a folder and its subfolders, sorted. It follows no link to a folder.
/// Refuses a subfolder that cannot be listed, and more than `most_entries` entries.
Lines files_below(const std::string& path, std::size_t most_entries);

/// Absolute, and with links resolved as far as the path exists.
std::string real_path(const std::string& path);

/// Candidates, best first.
Lines temporary_folders();
/// The variable that names the first of them.
const char* temporary_variable();

/// Where this user's files that must survive a restart go. Empty if no folder is writable.
std::string state_folder();

/// Makes a folder that only this user can enter. False if it cannot, or if there is one already.
bool make_private_folder(const std::string& path);

/// A private folder that is removed with this object, or by the next run if this one is killed.
class TemporaryFolder {
 public:
  /// In the first of the temporary folders that takes it.
  TemporaryFolder();
  /// Refuses if it cannot be made there.
  explicit TemporaryFolder(const std::string& parent);
  const std::string& path() const { return name_->path(); }

 private:
  std::unique_ptr<Scratch> name_;
};

}  // namespace cldiag::os
