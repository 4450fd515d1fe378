#include "cldiag/base/escape.hpp"

#include <algorithm>
#include <cctype>

#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

/// The length of the harmless character at the start of `value`, or 0.
std::size_t harmless_length(std::string_view value) {
  const auto lead = static_cast<unsigned char>(value[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (value.size() < length) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(value[i]);
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | (next & 0x3FU);
  }
  const char32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  const bool reorders = (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return point < least || point > 0x10FFFF || surrogate || reorders ? 0 : length;
}

}  // namespace

std::string printable(std::string_view value, bool multiline) {
  std::string result;
  while (!value.empty()) {
    const bool layout = value[0] == '\n' || value[0] == '\t';
    const std::size_t length = harmless_length(value);
    if (length > 0) {
      result += value.substr(0, length);
    } else if (layout) {
      result += multiline ? value[0] : ' ';
    } else {
      result += text("\\x{:02x}", static_cast<unsigned char>(value[0]));
    }
    value.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shell_word(std::string_view value) {
  const bool plain = std::all_of(value.begin(), value.end(), [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_-+=:,./@", c);
  });
  if (plain && !value.empty()) return std::string(value);
  return text("'{}'", replaced(std::string(value), "'", "'\\''"));
}

}  // namespace cldiag
