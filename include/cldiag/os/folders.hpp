#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::os {

bool exists(const std::string& path);

bool is_folder(const std::string& path);

/// A regular one, and no pipe or device.
bool is_file(const std::string& path);

/// Whether the path lies in the folder, once all links are resolved.
bool is_inside(const std::string& path, const std::string& folder);

/// Makes it the working folder.
bool enter_folder(const std::string& path);

bool make_folders(const std::string& path);

void remove_tree(const std::string& path);

/// Full paths of the entries whose names start with `prefix`, sorted.
Lines list_folder(const std::string& path, std::string_view prefix = {});

/// Full paths of the regular files in a folder and its subfolders, sorted. It follows no link to a folder.
/// Refuses a subfolder that cannot be listed, and more than `most_entries` entries.
Lines files_below(const std::string& path, std::size_t most_entries);

/// With links resolved, as far as the path exists.
std::string real_path(const std::string& path);

/// Candidates, best first.
Lines temporary_folders();
/// The variable that names the first of them.
const char* temporary_variable();

/// Where this user's files that must survive a restart go. Empty if no folder is writable.
std::string state_folder();

/// Makes a folder with a new name, that only this user can enter. Empty if it cannot.
std::string make_private_folder(const std::string& parent);

/// A private folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder() { remove_tree(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace cldiag::os
