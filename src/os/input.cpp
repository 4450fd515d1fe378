#include "cldiag/os/input.hpp"

#include <array>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/os/files.hpp"
#include "native_path.hpp"

namespace cldiag::os {
namespace {

void require_within(std::uintmax_t size, std::size_t limit) {
  if (size > limit) throw Refusal(text("it is larger than the limit of {}", bytes_text(static_cast<double>(limit))));
}

/// A machine that freezes can leave NUL bytes at the end of a file.
void require_text(std::string_view content) {
  if (contains(trim(content), '\0') || content.starts_with('\0'))
    throw Refusal("it is a binary file, or UTF-16 without a byte order mark");
}

}  // namespace

std::string read_text(std::FILE* stream, std::size_t limit, const StartCheck& check_start) {
  std::string content;
  Decoder decoder;
  std::array<char, 16384> block{};
  for (std::size_t size = 0, got = 0; (got = std::fread(block.data(), 1, block.size(), stream)) > 0; size += got) {
    require_within(size + got, limit);
    decoder.decode({block.data(), got}, content);
    if (size > 0) continue;
    require_text(content);
    if (check_start) check_start(content);
  }
  if (std::ferror(stream) != 0) throw Refusal(errno_text());
  require_text(content);
  return valid_utf8(content);
}

std::string read_text(const std::string& path, std::size_t limit, const StartCheck& check_start) {
  const File file = open_file(path, "rb");
  if (!file) throw Refusal(errno_text());
  std::error_code no_size;
  if (const std::uintmax_t size = fs::file_size(native(path), no_size); !no_size) require_within(size, limit);
  return read_text(file.get(), limit, check_start);
}

}  // namespace cldiag::os
