#include "cldiag/instrument/tokens.hpp"

#include <algorithm>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {
namespace {

std::size_t token_end(std::string_view source, std::size_t start) {
  const char first = source[start];
  std::size_t end = start + 1;
  if (first == '"' || first == '\'') {
    while (end < source.size() && source[end] != first && source[end] != '\n') end += source[end] == '\\' ? 2 : 1;
    return std::min(end + 1, source.size());
  }
  const auto in_word = [](char c) { return in_identifier(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80; };
  while (in_word(first) && end < source.size() && in_word(source[end])) ++end;
  return end;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view source, bool directives) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0; (at = source.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;) {
    const std::size_t end =
        directives && source[at] == '#' ? std::min(source.find('\n', at), source.size()) : token_end(source, at);
    tokens.push_back(source.substr(at, end - at));
    at = end;
  }
  return tokens;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && in_identifier(token[0]) && (token[0] < '0' || token[0] > '9');
}

std::size_t closing_bracket(std::string_view source, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < source.size(); at = token_end(source, at)) {
    depth += contains("([{", source[at]) ? 1 : contains(")]}", source[at]) ? -1 : 0;
    if (depth == 0) return at;
  }
  return source.size();
}

}  // namespace cldiag::instrument
