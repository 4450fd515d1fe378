// Reads the files of a capture or a recording, which may be damaged or from someone else.
#pragma once

#include <map>

#include "cldiag/base/text.hpp"

namespace cldiag::capture {

/// Each function refuses a file that is missing or is no regular one, and a link that leads outside.
class FolderFiles {
 public:
  explicit FolderFiles(const std::string& folder);

  std::string path_of(const std::string& name) const { return folder_ + "/" + name; }
  bool has(const std::string& name) const;
  std::uint64_t size_of(const std::string& name) const;
  std::string file(const std::string& name) const;

  std::string binary(const std::string& name) const;

  /// These two keep to the limits of one program, whose sources count together until `begin_program`.
  std::string source(const std::string& name);
  std::map<std::string, std::string> headers(const std::string& subfolder);
  void begin_program() { source_bytes_ = 0; }

 private:
  std::string top_;
  std::string folder_;
  std::uint64_t source_bytes_ = 0;
};

}  // namespace cldiag::capture
