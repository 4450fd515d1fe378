#include "layer/tracker/parameter_names.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag::layer {
namespace {

/// The text between the parentheses that `rest` begins inside, without comments. Of what is nested there, only the
/// opening bracket is left.
std::string parameter_list(std::string_view rest) {
  std::string list;
  for (int depth = 0; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::size_t end = rest[1] == '/' ? rest.find('\n') : rest.find("*/", 2);
      if (end == npos) break;
      rest.remove_prefix(rest[1] == '/' ? end : end + 1);
      list += ' ';
    } else if (rest[0] == '(' || rest[0] == '[') {
      if (depth++ == 0) list += rest[0];
    } else if (rest[0] == ')' || rest[0] == ']') {
      if (depth-- == 0) return list;
    } else if (depth == 0) {
      list += rest[0];
    }
  }
  return "";
}

Lines declarations_of(std::string_view source, const std::string& kernel) {
  Lines found;
  for (std::size_t at = 0; !kernel.empty() && (at = source.find(kernel, at)) != npos; at += kernel.size()) {
    const std::size_t open = source.find_first_not_of(" \t\r\n", at + kernel.size());
    if (at == 0 || in_identifier(source[at - 1]) || open == npos || source[open] != '(') continue;
    const std::size_t start = source.find_last_of(";}", at) + 1;
    if (!contains(source.substr(start, at - start), "void")) continue;
    const std::string list = parameter_list(source.substr(open + 1));
    const Lines parameters = words(list, ',');
    // With the preprocessor in play, which declaration counts is not for this function to guess.
    if (contains(list, "#") || (!found.empty() && found != parameters)) return {};
    found = parameters;
  }
  return found;
}

/// Its names, and each other character that is no space, without attributes.
Lines words_of(std::string_view declaration) {
  std::string spaced;
  for (const char character : declaration)
    spaced += in_identifier(character) ? std::string(1, character) : character <= ' ' ? " " : text(" {} ", character);
  return words(replaced(join(words(spaced), " "), "__attribute__ (", ""));
}

std::string_view without_underscores(std::string_view word) { return word.substr(word.starts_with("__") ? 2 : 0); }

DeclaredParameter read_parameter(std::string_view declaration) {
  Lines parts = words_of(declaration);
  const bool is_array = !parts.empty() && parts.back() == "[";
  while (!parts.empty() && parts.back() == "[") parts.pop_back();
  if (parts.size() < 2 || !in_identifier(parts.back()[0])) return {};
  DeclaredParameter parameter{parts.back()};
  parts.pop_back();
  if (is_among("(", parts)) return parameter;
  if (is_array) parts.emplace_back("*");

  // What qualifies the memory behind a pointer stands between the last star and the one before it.
  const auto stars = static_cast<std::size_t>(std::ranges::count(parts, "*"));
  Lines qualifiers;
  Lines type;
  std::size_t passed = 0;
  for (const std::string& word : parts) {
    if (word == "*") {
      ++passed;
    } else if (!is_among(without_underscores(word), {"global", "constant", "local", "private", "const", "volatile",
                                                     "restrict", "read_only", "write_only", "read_write"})) {
      if (passed == 0) type.push_back(word);
    } else if (stars == 0 || passed + 1 == stars) {
      qualifiers.emplace_back(without_underscores(word));
    }
  }
  const auto has = [&](std::string_view word) { return is_among(word, qualifiers); };
  parameter.type = replaced(join(type, " "), "unsigned ", "u") + std::string(stars, '*');
  parameter.is_read_only = stars > 0 ? has("const") || has("constant") : has("read_only");
  if (stars > 0 && (has("global") || has("constant"))) {
    parameter.kind = Kernel::Parameter::memory_object;
  } else if (stars > 0 ? has("local")
                       : is_among(parameter.type, {"long", "ulong", "double", "int2", "uint2", "float2"})) {
    parameter.kind = Kernel::Parameter::other;
  }
  return parameter;
}

}  // namespace

std::vector<DeclaredParameter> declared_parameters(std::string_view source, const std::string& kernel) {
  std::vector<DeclaredParameter> parameters;
  for (const std::string& declaration : declarations_of(source, kernel))
    parameters.push_back(read_parameter(declaration));
  return parameters;
}

}  // namespace cldiag::layer
