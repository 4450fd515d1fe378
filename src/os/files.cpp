#include "cldiag/os/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "cldiag/base/text.hpp"
#include "os/native_path.hpp"

namespace cldiag::os {

bool make_folders(const std::string& path) {
  std::error_code ignored;
  std::filesystem::create_directories(native(path), ignored);
  return std::filesystem::is_directory(native(path), ignored);
}

std::optional<std::string> read_stream(std::FILE* stream, std::size_t limit) {
  std::string content;
  std::array<char, 16384> block{};
  while (const std::size_t got = std::fread(block.data(), 1, std::min(block.size(), limit - content.size()), stream)) {
    content.append(block.data(), got);
  }
  return std::ferror(stream) != 0 ? std::nullopt : std::optional(content);
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const File file = open_file(path, "rb");
  return file ? read_stream(file.get(), limit) : std::nullopt;
}

std::string read_setting(const std::string& path) { return std::string(trim(read_file(path, 65536).value_or(""))); }

std::string write_in_place(const std::string& path, std::string_view content, bool durable) {
  const File file = open_file(path, "wb");
  const bool written = file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
                       std::fflush(file.get()) == 0 && (!durable || sync_file(file.get()));
  return written ? "" : errno_text();
}

std::string errno_text() { return std::strerror(errno); }

}  // namespace cldiag::os
