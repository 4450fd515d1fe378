#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace cldiag::layer::platform {

/// A write beyond this size would end the process.
std::uint64_t file_size_limit();

/// A new file in memory. What is written to it outlives the process, however that ends.
class MappedFile {
 public:
  MappedFile(const std::string& path, std::size_t size);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  /// Empty if the disk has no room.
  std::span<char> bytes() const { return bytes_; }

 private:
  std::span<char> bytes_;
};

}  // namespace cldiag::layer::platform
