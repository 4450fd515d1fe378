#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace cldiag {

using Lines = std::vector<std::string>;
constexpr std::size_t npos = std::string_view::npos;

std::string vtext(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with the formatting code compiled once and not in every source file.
template <class... Args>
std::string text(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return vtext(pattern, fmt::make_format_args(arguments...));
}

std::string_view trim(std::string_view value);
std::string lower(std::string_view value);
bool contains(std::string_view value, std::string_view part);
inline bool contains(std::string_view value, char c) { return value.find(c) != std::string_view::npos; }
bool contains_any(std::string_view value, std::initializer_list<std::string_view> parts);
/// Whether a name in C may hold this character.
inline bool in_identifier(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}
/// Keeps empty parts.
Lines split(std::string_view value, char separator);
/// The trimmed parts that are not empty.
Lines words(std::string_view value, char separator = ' ');
std::string join(const Lines& parts, std::string_view separator);
/// "a, b and c"
std::string listed(const Lines& parts, std::string_view conjunction = "and");
/// What stands between the first `open` and the next `close`, or the end. Empty without `open`.
std::string_view between(std::string_view value, std::string_view open, std::string_view close);
std::string replaced(std::string value, std::string_view from, std::string_view to);
/// At most `limit` bytes, cut between characters and marked with "...".
std::string clipped(std::string_view value, std::size_t limit);
void add_once(Lines& lines, const std::string& line);

}  // namespace cldiag
