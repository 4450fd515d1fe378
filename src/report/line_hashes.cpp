#include "line_hashes.hpp"

#include <utf8/checked.h>

#include <iterator>
#include <map>
#include <numeric>

#include "cldiag/base/decoder.hpp"

namespace cldiag {
namespace {

std::u16string utf16_of(std::string_view bytes) {
  const std::string valid = valid_utf8(bytes);
  std::u16string units;
  utf8::utf8to16(valid.begin(), valid.end(), std::back_inserter(units));
  return units;
}

std::uint64_t polynomial_hash(std::u16string_view units) {
  return std::accumulate(units.begin(), units.end(), std::uint64_t{0},
                         [](std::uint64_t sum, char16_t unit) { return sum * 37 + unit; });
}

}  // namespace

Lines line_hashes(std::string_view content) {
  // It hashes 100 characters from the start of the line, without spaces and tabs. U+FFFF and zeros follow the file.
  constexpr std::size_t window = 100;
  std::u16string units;
  char16_t before = 0;
  for (const char16_t unit : utf16_of(content)) {
    if (unit != u' ' && unit != u'\t' && (unit != u'\n' || before != u'\r')) units += unit == u'\r' ? u'\n' : unit;
    before = unit;
  }
  const std::size_t end = units.size();
  units.append(1, char16_t{0xFFFF}).append(window, char16_t{0});
  Lines hashes;
  std::map<std::uint64_t, int> counts;
  for (std::size_t at = 0; at <= end; ++at) {
    if (at > 0 && units[at - 1] != u'\n') continue;
    const std::uint64_t hash = polynomial_hash(std::u16string_view(units).substr(at, window));
    hashes.push_back(text("{:x}:{}", hash, ++counts[hash]));
  }
  return hashes;
}

std::string text_hash(std::string_view value) { return text("{:x}:1", polynomial_hash(utf16_of(value))); }

}  // namespace cldiag
