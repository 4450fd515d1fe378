#include "cldiag/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cldiag/base/lists.hpp"

namespace cldiag {

bool contains_any(std::string_view value, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(value, part); });
}

std::string vtext(fmt::string_view pattern, fmt::format_args arguments) { return fmt::vformat(pattern, arguments); }

std::string_view trim(std::string_view value) {
  constexpr std::string_view blank(" \t\r\n\0", 5);
  const std::size_t first = value.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return value.substr(first, value.find_last_not_of(blank) - first + 1);
}

std::string lower(std::string_view value) {
  std::string result(value);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

bool contains(std::string_view value, std::string_view part) { return value.find(part) != std::string_view::npos; }

Lines split(std::string_view value, char separator) {
  Lines parts;
  for (std::size_t end = 0; (end = value.find(separator)) != std::string_view::npos; value.remove_prefix(end + 1)) {
    parts.emplace_back(value.substr(0, end));
  }
  parts.emplace_back(value);
  return parts;
}

Lines words(std::string_view value, char separator) {
  Lines result;
  for (const std::string& part : split(value, separator)) {
    if (!trim(part).empty()) result.emplace_back(trim(part));
  }
  return result;
}

std::string join(const Lines& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string listed(const Lines& parts, std::string_view conjunction) {
  if (parts.size() < 2) return join(parts, "");
  return text("{} {} {}", join({parts.begin(), parts.end() - 1}, ", "), conjunction, parts.back());
}

std::string_view between(std::string_view value, std::string_view open, std::string_view close) {
  const std::size_t start = value.find(open);
  if (start == std::string_view::npos) return {};
  value.remove_prefix(start + open.size());
  return value.substr(0, value.find(close));
}

std::string replaced(std::string value, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; !from.empty() && (at = value.find(from, at)) != std::string::npos; at += to.size()) {
    value.replace(at, from.size(), to);
  }
  return value;
}

std::string clipped(std::string_view value, std::size_t limit) {
  if (value.size() <= limit) return std::string(value);
  std::size_t end = limit > 3 ? limit - 3 : 0;
  while (end > 0 && (static_cast<unsigned char>(value[end]) & 0xC0) == 0x80) --end;
  return std::string(value.substr(0, end)) + "...";
}

void add_once(Lines& lines, const std::string& line) {
  if (!is_among(line, lines)) lines.push_back(line);
}

}  // namespace cldiag
