#include "cldiag/cli/completion.hpp"

#include <algorithm>
#include <cstdio>
#include <optional>

#include "cldiag/cli/options.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/reproducers/catalogue.hpp"

namespace cldiag {
namespace {

template <class Map>
Lines keys_of(const Map& map) {
  Lines keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

std::optional<Lines> choices_for(const Lines& words) {
  const auto commands = options_by_command();
  const bool dash = words.back().starts_with('-');
  if (words.size() == 1) return dash ? Lines{"--help", "--version"} : keys_of(commands);
  if (!commands.contains(words.front())) return Lines{};
  const auto& options = commands.at(words.front());
  const std::string& before = words[words.size() - 2];

  Lines names;
  Lines parameters;
  bool named = false;
  for (const Reproducer& reproducer : reproducers()) {
    names.emplace_back(reproducer.name);
    if (std::find(words.begin(), words.end() - 1, reproducer.name) == words.end() - 1) continue;
    named = true;
    for (const Parameter& parameter : reproducer.parameters) parameters.push_back(text("{}=", parameter.name));
  }
  for (const KnownDefect& defect : known_defects()) {
    names.push_back(defect.name);
    named = named || std::find(words.begin(), words.end() - 1, defect.name) != words.end() - 1;
  }
  if (before == "--format") return Lines{"text", "json", "markdown"};
  if (before == "--set") return parameters;
  if (options.contains(before) && !options.at(before).empty()) {
    const bool file =
        contains(options.at(before), "FILE") || options.at(before) == "DIR" || contains(options.at(before), ".json");
    return file ? std::nullopt : std::optional(Lines{});
  }
  if (dash) return keys_of(options);
  if (options.contains("--set") && !named) return names;
  return std::nullopt;
}

}  // namespace

bool print_completions(const Lines& words) {
  const std::optional<Lines> choices = choices_for(words);
  for (const std::string& choice : choices.value_or(Lines{})) {
    if (choice.starts_with(words.back())) std::puts(choice.c_str());
  }
  return choices.has_value();
}

}  // namespace cldiag
