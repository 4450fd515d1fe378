#include "cldiag/base/typography.hpp"

#include <algorithm>
#include <utility>

namespace cldiag {

std::string plain_spelling(std::string_view value) {
  constexpr std::pair<std::string_view, std::string_view> replacements[] = {
      {"\xC2\xA0", " "},      // no-break space
      {"\xE2\x80\x82", " "},  // en space
      {"\xE2\x80\x83", " "},  // em space
      {"\xE2\x80\x87", " "},  // figure space
      {"\xE2\x80\x89", " "},  // thin space
      {"\xE2\x80\xAF", " "},  // narrow no-break space
      {"\xE2\x80\x91", "-"},  // no-break hyphen
      {"\xE2\x80\x93", "-"},  // en dash
      {"\xE2\x88\x92", "-"},  // minus sign
      {"\xC2\xAD", ""},       // soft hyphen
      {"\xE2\x80\x8B", ""},   // zero-width space
      {"\xE2\x81\xA0", ""},   // word joiner
  };
  std::string plain;
  plain.reserve(value.size());
  while (!value.empty()) {
    std::pair<std::string_view, std::string_view> step{value.substr(0, 1), value.substr(0, 1)};
    if (may_be_typeset(step.first)) {
      for (const auto& replacement : replacements) {
        if (value.starts_with(replacement.first)) step = replacement;
      }
    }
    plain += step.second;
    value.remove_prefix(step.first.size());
  }
  return plain;
}

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; (at = line.find('\x1b')) != std::string_view::npos;) {
    plain += line.substr(0, at++);
    if (at < line.size() && line[at] == '[') {
      ++at;
      while (at < line.size() && line[at] >= 0x20 && line[at] < 0x40) ++at;
    } else if (at < line.size() && line[at] == '(') {
      ++at;
    }
    line.remove_prefix(std::min(at + 1, line.size()));
  }
  return plain.append(line);
}

}  // namespace cldiag
