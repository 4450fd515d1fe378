// Temporary files and folders that do not outlast a killed process for long. Each has a record in the state folder,
// which its owner keeps locked. The system drops that lock when the owner ends, however it ends.
#pragma once

#include "cldiag/os/files.hpp"

namespace cldiag::os {

/// A new name in a folder. Whatever has that name is removed with this object, or else by remove_leftovers().
class Scratch {
 public:
  explicit Scratch(const std::string& parent);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string record_path_;
  File record_;
};

/// Removes the temporary files and folders of this user's runs on this machine that ended without doing so.
void remove_leftovers();

}  // namespace cldiag::os
