#include "instrument/frontend/pruning.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/reachable.hpp"
#include "cldiag/instrument/tokens.hpp"

namespace cldiag::instrument {
namespace {

using Tokens = std::span<const std::string_view>;

/// A declaration at file scope.
struct Item {
  Tokens tokens;
  std::string_view name;  ///< Of a function's definition or of one initialised variable. All other items stay.
  bool kept = false;
};

Item first_item(Tokens rest) {
  if (rest.front().starts_with('#')) return {rest.first(1)};
  std::string_view before_parentheses;
  std::string_view last_word;
  bool initialised = false;
  bool simple = true;
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    const std::string_view token = rest[i];
    if (depth == 0 && !initialised) {
      if (is_identifier(token) && !token.starts_with("__attribute")) last_word = token;
      if (token == "(" && i > 0 && rest[i - 1] == last_word) before_parentheses = last_word;
      if (is_among(token, {"struct", "union", "enum"})) before_parentheses = {};
      initialised = token == "=";
      simple = simple && token != "{";
    }
    simple = simple && (depth > 0 || token != ",");
    depth += token.size() == 1 && contains("([{", token[0])   ? 1
             : token.size() == 1 && contains(")]}", token[0]) ? -1
                                                              : 0;
    if (depth == 0 && token == "}" && !initialised && !before_parentheses.empty())
      return {rest.first(i + 1), before_parentheses};
    if (depth <= 0 && token == ";")
      return {rest.first(i + 1), initialised && simple && before_parentheses.empty() ? last_word : std::string_view()};
  }
  return {rest};
}

std::vector<Item> items_of(Tokens tokens) {
  std::vector<Item> items;
  for (; !tokens.empty(); tokens = tokens.subspan(items.back().tokens.size())) items.push_back(first_item(tokens));
  return items;
}

bool is_prototype(const Item& item) {
  return item.name.empty() && item.tokens.size() > 2 && item.tokens[item.tokens.size() - 2] == ")" &&
         std::none_of(item.tokens.begin(), item.tokens.end(),
                      [](std::string_view token) { return token == "=" || token == "{" || token == "typedef"; });
}

SourceText only_kept(const SourceText& unit, const std::vector<Item>& items) {
  SourceText pruned{"", {}, unit.files, unit.language, unit.options};
  auto line = unit.lines.begin();
  for (const Item& item : items) {
    if (!item.kept) continue;
    const std::size_t begin = item.tokens.front().data() - unit.text.data();
    const std::size_t end = item.tokens.back().data() + item.tokens.back().size() - unit.text.data();
    while (std::next(line) != unit.lines.end() && std::next(line)->offset <= begin) ++line;
    for (auto one = line; one != unit.lines.end() && one->offset < end; ++one)
      pruned.lines.push_back({pruned.text.size() + std::max<std::size_t>(one->offset, begin) - begin, one->file,
                              one->number, one->in_definition});
    pruned.text.append(unit.text, begin, end - begin).append("\n");
  }
  return pruned;
}

}  // namespace

std::vector<SourceText> keep_reachable(const std::vector<SourceText>& units, const std::set<std::string>& names) {
  std::vector<std::vector<std::string_view>> tokens;
  std::vector<std::vector<Item>> items;
  std::multimap<std::string_view, Item*> unvisited;
  std::vector<std::string_view> wanted(names.begin(), names.end());
  for (const SourceText& unit : units) {
    for (Item& item : items.emplace_back(items_of(tokens.emplace_back(tokens_of(unit.text, true))))) {
      item.kept = item.name.empty();
      if (!item.kept) unvisited.emplace(item.name, &item);
      if (item.kept && !is_prototype(item)) append(wanted, item.tokens);
    }
  }
  while (!wanted.empty()) {
    const auto [first, last] = unvisited.equal_range(wanted.back());
    wanted.pop_back();
    for (auto entry = first; entry != last; ++entry) {
      entry->second->kept = true;
      std::copy_if(entry->second->tokens.begin(), entry->second->tokens.end(), std::back_inserter(wanted),
                   is_identifier);
    }
    unvisited.erase(first, last);
  }
  std::vector<SourceText> pruned;
  for (std::size_t i = 0; i < units.size(); ++i) pruned.push_back(only_kept(units[i], items[i]));
  return pruned;
}

Lines reachable_source(const Lines& units, const std::string& kernel) {
  std::vector<SourceText> whole;
  for (const std::string& unit : units) whole.push_back({unit, {{}}});
  Lines kept;
  for (SourceText& unit : keep_reachable(whole, {kernel})) kept.push_back(std::move(unit.text));
  return kept;
}

std::string without_tables(const std::string& source) {
  constexpr std::size_t least_tokens = 256;
  std::string blanked = source;
  const std::vector<std::string_view> tokens = tokens_of(source, true);
  for (const Item& item : items_of(tokens)) {
    const auto equals = std::find(item.tokens.begin(), item.tokens.end(), "=");
    if (item.name.empty() || item.tokens.back() != ";" || item.tokens.end() - equals < std::ptrdiff_t{least_tokens})
      continue;
    const auto bracket = std::find(item.tokens.begin(), equals, "[");
    if (bracket == equals || bracket[1] == "]" || equals[1] != "{" || equals[2] == "(" ||
        std::any_of(equals, item.tokens.end(), is_identifier))
      continue;
    const auto first = blanked.begin() + (equals[2].data() - source.data());
    std::replace_if(
        first, blanked.begin() + (item.tokens[item.tokens.size() - 2].data() - source.data()),
        [](char c) { return c != '\n'; }, ' ');
    *first = '0';
  }
  return blanked;
}

}  // namespace cldiag::instrument
