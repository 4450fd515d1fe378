#include "cldiag/capture/directives.hpp"

#include <algorithm>

#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"

namespace cldiag::capture {
namespace {

std::size_t word_length(std::string_view value) {
  return std::find_if_not(value.begin(), value.end(), in_identifier) - value.begin();
}

/// Hands over the name of each directive, and the rest of its line.
void for_each_directive(std::string_view plain, const auto& take) {
  for (std::size_t at = 0, end = 0; at < plain.size(); at = end + 1) {
    end = std::min(plain.find_first_of("\r\n", at), plain.size());
    std::string_view line = trim(plain.substr(at, end - at));
    const std::size_t hash = line.starts_with('#') ? 1 : line.starts_with("%:") ? 2 : line.starts_with("?\?=") ? 3 : 0;
    line = trim(line.substr(hash));
    const std::string_view rest = trim(line.substr(word_length(line)));
    if (hash > 0 && !rest.empty()) take(line.substr(0, word_length(line)), rest);
  }
}

/// The names in quotes or brackets that a condition gives to __has_include.
std::vector<std::string_view> probed_names(std::string_view condition) {
  std::vector<std::string_view> names;
  for (std::size_t at = 0; (at = condition.find("__has_include", at)) != npos;) {
    const std::string_view rest = trim(condition.substr(at += word_length(condition.substr(at))));
    const std::string_view name = trim(between(rest, "(", ")"));
    if (rest.starts_with('(') && (name.starts_with('"') || name.starts_with('<'))) names.push_back(name);
  }
  return names;
}

}  // namespace

std::size_t Spliced::original_place(std::size_t place) const {
  const auto after = cuts.upper_bound(place);
  return after == cuts.begin() ? place : place + std::prev(after)->second;
}

Spliced spliced(std::string_view source) {
  Spliced result;
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t slash = source[at] == '\\' ? 1 : source.substr(at, 3) == "?\?/" ? 3 : 0;
    const std::size_t end = slash > 0 ? source.find_first_not_of(" \t\f\v", at + slash) : npos;
    if (end == npos || !contains("\r\n", source[end])) {
      result.text += source[at++];
      continue;
    }
    at = end + (is_among(source.substr(end, 2), {"\r\n", "\n\r"}) ? 2 : 1);
    result.cuts[result.text.size()] = at - result.text.size();
  }
  return result;
}

std::string without_comments(std::string_view source) {
  std::string plain(source);
  if (plain.starts_with("\xEF\xBB\xBF")) plain.replace(0, 3, 3, ' ');
  for (std::size_t at = 0; (at = plain.find_first_of("\"'/", at)) != npos;) {
    const bool block = plain.compare(at, 2, "/*") == 0;
    if (block || plain.compare(at, 2, "//") == 0) {
      const std::size_t end =
          block ? std::min(plain.find("*/", at + 2), plain.size() - 2) + 2 : plain.find_first_of("\r\n", at);
      const std::size_t length = std::min(end, plain.size()) - at;
      plain.replace(at, length, length, ' ');
    } else if (const char quote = plain[at++]; quote != '/') {
      while (at < plain.size() && plain[at] != quote && plain[at] != '\n') at += plain[at] == '\\' ? 2 : 1;
      ++at;
    }
  }
  return plain;
}

std::string without_marker_flags(std::string source) {
  const std::string plain = without_comments(source);
  for_each_directive(plain, [&](std::string_view name, std::string_view rest) {
    const std::string_view flags = rest.substr(rest.rfind('"') + 1);
    if (is_number(name) && rest.starts_with('"') && flags.find_first_not_of(" 1234") == npos)
      source.replace(flags.data() - plain.data(), flags.size(), flags.size(), ' ');
  });
  return source;
}

std::vector<Include> includes_in(std::string_view source) {
  const Spliced whole = spliced(source);
  const std::string plain = without_comments(whole.text);
  std::vector<Include> found;
  const auto add = [&](std::string_view operand) {
    const auto begin = static_cast<std::size_t>(operand.data() - plain.data());
    found.push_back(
        {whole.original_place(begin), whole.original_place(begin + operand.size() - 1) + 1, std::string(operand)});
  };
  for_each_directive(plain, [&](std::string_view name, std::string_view rest) {
    if (is_among(name, {"include", "include_next", "import"})) add(rest);
    if (name == "if" || name == "elif") std::ranges::for_each(probed_names(rest), add);
  });
  return found;
}

void Macros::add_options(std::string_view options) {
  for (const auto& [flag, value] : split_build_options(options)) {
    const std::size_t equals = value.find('=');
    if (flag == "-D" && equals != npos) add_once(values_[value.substr(0, equals)], value.substr(equals + 1));
  }
}

void Macros::add_source(std::string_view source) {
  for_each_directive(without_comments(spliced(source).text), [&](std::string_view name, std::string_view all) {
    const std::size_t length = word_length(all);
    if (name == "define" && length < all.size() && all[length] != '(')
      add_once(values_[std::string(all.substr(0, length))], std::string(trim(all.substr(length))));
  });
}

Lines Macros::expand(std::string_view operand, int depth) const {
  constexpr std::size_t most = 16;
  if (operand.starts_with('"') || operand.starts_with('<'))
    return {std::string(operand.substr(1, operand.find_first_of("\">", 1) - 1))};
  if (operand.starts_with("\\\"")) return {replaced(std::string(operand), "\\\"", "")};
  if (const std::size_t length = word_length(operand);
      operand.ends_with(')') && contains(operand.substr(0, length + 2), '('))
    return expand(trim(operand.substr(operand.find('(') + 1, operand.size() - operand.find('(') - 2)), depth);
  Lines results{""};
  while (!operand.empty()) {
    const std::string_view part = operand.substr(0, std::max<std::size_t>(word_length(operand), 1));
    operand.remove_prefix(part.size());
    Lines longer;
    const auto macro = depth < 4 ? values_.find(part) : values_.end();
    for (const std::string& value : macro != values_.end() ? macro->second : Lines{std::string(part)}) {
      for (const std::string& expansion : macro != values_.end() ? expand(value, depth + 1) : Lines{value}) {
        for (const std::string& start : results) add_once(longer, start + expansion);
      }
      if (longer.size() > most) break;
    }
    longer.resize(std::min(longer.size(), most));
    results = std::move(longer);
  }
  return results;
}

Lines Macros::names_of(const Include& include) const { return expand(include.operand, 0); }

}  // namespace cldiag::capture
