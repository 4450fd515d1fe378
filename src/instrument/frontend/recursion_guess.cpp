#include "instrument/frontend/recursion_guess.hpp"

#include <map>
#include <set>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {
namespace {

using Callees = std::map<std::string_view, std::set<std::string_view>>;

/// The length of the comment, the directive, the name or the one character with which `rest` begins.
std::size_t next_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  if (rest.starts_with("//") || rest[0] == '#') {
    while (length < rest.size() && (rest[length] != '\n' || rest[length - 1] == '\\')) ++length;
  }
  while (in_identifier(rest[0]) && length < rest.size() && in_identifier(rest[length])) ++length;
  return length;
}

Callees read_calls(std::string_view source) {
  Callees callees;
  std::string_view function;
  std::string_view before;
  int braces = 0;
  int parentheses = 0;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, next_length(source));
    source.remove_prefix(token.size());
    if (token[0] <= ' ' || (token.size() > 1 && !in_identifier(token[0]))) continue;
    if (token == "(" && !before.empty() && in_identifier(before[0]) && before != "__attribute__") {
      if (braces > 0) callees[function].insert(before);
      if (braces == 0 && parentheses == 0) function = before;
    }
    braces = std::max(0, braces + (token == "{" ? 1 : token == "}" ? -1 : 0));
    parentheses = std::max(0, parentheses + (token == "(" ? 1 : token == ")" ? -1 : 0));
    before = token;
  }
  return callees;
}

}  // namespace

bool seems_recursive(std::string_view source) {
  Callees callees = read_calls(source);
  // What is left after taking away, again and again, the functions that call no others lies on or before a cycle.
  const auto is_leaf = [&](const Callees::value_type& entry) {
    return std::none_of(entry.second.begin(), entry.second.end(),
                        [&](std::string_view name) { return callees.contains(name); });
  };
  while (std::erase_if(callees, is_leaf) > 0) {
  }
  return !callees.empty();
}

}  // namespace cldiag::instrument
