// What the layer and cldiag say to each other about a program that is to be checked: a list of named texts.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag::channel {

using Message = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t largest_message = 256 << 20;

inline std::string encode(const Message& message) {
  std::string bytes;
  for (const auto& [name, value] : message) bytes.append(text("{} {}\n", value.size(), name)).append(value);
  return bytes;
}

/// Stops at whatever is malformed.
inline Message decode(std::string_view bytes) {
  Message message;
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    const auto size = static_cast<std::size_t>(leading_integer(bytes.substr(0, end)).value_or(-1));
    if (size > bytes.size() - end - 1) break;
    message.emplace_back(between(bytes, " ", "\n"), bytes.substr(end + 1, size));
    bytes.remove_prefix(end + 1 + size);
  }
  return message;
}

inline std::string value_of(const Message& message, std::string_view wanted) {
  for (const auto& [name, value] : message) {
    if (name == wanted) return value;
  }
  return "";
}

/// A checked program's record buffer: two scratch areas for suppressed reads and writes, one Hit's words for the
/// totals, and then one Hit's words for each site.
constexpr std::size_t scratch_bytes = 16384;

}  // namespace cldiag::channel
