#include "capture/macro_table.hpp"

#include "capture/paths.hpp"
#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"

namespace cldiag::capture {
namespace {

bool in_macro_name(char c) { return in_identifier(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80; }

bool is_only_tested(const TokenLine& line, std::size_t index) {
  if (index == 2 && is_among(line.directive(), {"ifdef", "ifndef", "elifdef", "elifndef"})) return true;
  const std::size_t back = line.text_at(index - 1) == "(" ? 2 : 1;
  return line.is_directive() && line.directive() != "define" && line.text_at(index - back) == "defined";
}

}  // namespace

Mentions Mentions::of_tokens(const TokenLine& line, std::size_t first) {
  Mentions found;
  for (std::size_t i = first; i < line.tokens.size(); ++i) {
    const Token& token = line.tokens[i];
    if (token.kind == Token::Kind::word) (is_only_tested(line, i) ? found.tested : found.words).insert(token.text);
    found.pastes = found.pastes || token.kind == Token::Kind::paste;
    found.has_path = found.has_path || (token.kind == Token::Kind::string ? leads_outside(token.text.substr(1))
                                                                          : has_separator(token.text));
  }
  return found;
}

Mentions Mentions::of_text(std::string_view source) {
  Mentions found{.pastes = contains_any(source, {"##", "%:%:", "?\?="}), .has_path = has_separator(source)};
  for (auto end = source.begin(); end != source.end();) {
    const auto begin = std::find_if(end, source.end(), in_macro_name);
    end = std::find_if_not(begin, source.end(), in_macro_name);
    if (begin != end) found.words.emplace(begin, end);
  }
  return found;
}

void Mentions::add(const Mentions& other) {
  words.insert(other.words.begin(), other.words.end());
  tested.insert(other.tested.begin(), other.tested.end());
  pastes = pastes || other.pastes;
  has_path = has_path || other.has_path;
}

// Any number may be one of the parts, since the driver's own macros give those.
bool Mentions::may_paste(std::string_view word) const {
  constexpr std::size_t longest_examined = 256;
  if (!pastes || word.size() > longest_examined) return pastes;
  std::vector<bool> formed(word.size() + 1);
  formed.front() = true;
  for (std::size_t begin = 0; begin < word.size(); ++begin) {
    for (std::size_t size = 1; formed[begin] && begin + size <= word.size() && size < word.size(); ++size) {
      const std::string_view part = word.substr(begin, size);
      if (words.contains(part) || part.find_first_not_of("0123456789") == npos) formed[begin + size] = true;
    }
  }
  return formed.back();
}

void MacroTable::define(const TokenLine& line) {
  const bool has_parameters = line.text_at(3) == "(" && !line.tokens[3].after_blank;
  std::size_t body = 3;
  while (has_parameters && body < line.tokens.size() && line.text_at(body - 1) != ")") ++body;
  Mentions mentions = Mentions::of_tokens(line, body);
  for (std::size_t i = 4; i < body; ++i) mentions.words.erase(line.tokens[i].text);
  bodies_[std::string(line.text_at(2))].add(mentions);
}

// Drivers differ in what they make of quotes.
void MacroTable::define_options(const std::string& options) {
  for (const std::string& reading : {options, join(bare_words(options), " ")}) {
    for (const auto& [flag, value] : split_build_options(reading)) {
      if (flag != "-D") continue;
      const std::string name = macro_name(value);
      bodies_[name].add(Mentions::of_text(replaced(value.substr(value.find(name) + name.size()), "\\\"", "\"")));
    }
  }
}

Lines MacroTable::names() const {
  Lines all;
  all.reserve(bodies_.size());
  for (const auto& [name, body] : bodies_) all.push_back(name);
  return all;
}

Mentions MacroTable::expanded(Mentions start) const {
  constexpr int most_rounds = 16;  // After that many, pasting is taken to reach every macro.
  Words reached;
  Lines due(start.words.begin(), start.words.end());
  for (int round = 0; !due.empty(); ++round) {
    while (!due.empty()) {
      const auto macro = bodies_.find(due.back());
      due.pop_back();
      if (macro == bodies_.end() || !reached.insert(macro->first).second) continue;
      start.add(macro->second);
      start.words.insert(macro->first);
      append(due, macro->second.words);
    }
    for (const auto& [name, body] : bodies_) {
      if (!reached.contains(name) && (round == most_rounds || start.may_paste(name))) due.push_back(name);
    }
  }
  return start;
}

std::string macro_name(std::string_view definition) {
  const auto begin = std::ranges::find_if(definition, in_macro_name);
  return {begin, std::find_if_not(begin, definition.end(), in_macro_name)};
}

}  // namespace cldiag::capture
