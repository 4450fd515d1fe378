// What the layer and cldiag say to each other about a program that is to be checked: a list of named texts.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cldiag/base/lists.hpp"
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

struct SourceUnit {
  std::string source;
  std::string options;
  std::map<std::string, std::string> headers;
};

inline void add_unit(Message& request, const SourceUnit& unit) {
  append(request, {{"source", unit.source}, {"options", unit.options}});
  for (const auto& [name, content] : unit.headers) append(request, {{"header-name", name}, {"header", content}});
}

inline std::vector<SourceUnit> units_of(const Message& request) {
  std::vector<SourceUnit> units;
  std::string header_name;
  for (const auto& [name, value] : request) {
    if (name == "source") units.push_back({value});
    if (units.empty()) continue;
    if (name == "options") units.back().options = value;
    if (name == "header-name") header_name = value;
    if (name == "header") units.back().headers[header_name] = value;
  }
  return units;
}

/// A checked program's record buffer: two scratch areas for suppressed reads and writes, one Hit's words for the
/// totals, and then one Hit's words for each site.
constexpr std::size_t scratch_bytes = 16384;

}  // namespace cldiag::channel
