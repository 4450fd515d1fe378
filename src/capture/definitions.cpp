#include "capture/macro_table.hpp"
#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/privacy.hpp"

namespace cldiag::capture {
namespace {

Mentions mentions_in_text(const CapturedProgram& program) {
  Mentions all;
  for (const std::string_view source : texts_of(program))
    all.add(Mentions::of_text(without_comments(spliced(source).text)));
  return all;
}

/// All that the code and the conditions of a program with one unit may expand to.
Mentions uses_in(const CapturedProgram& program, const std::string& clang) {
  MacroTable macros;
  macros.define_options(program.units.front().options);
  if (clang.empty()) return macros.expanded(mentions_in_text(program));
  Mentions code;
  try {
    lex(clang, program, [&](const TokenLine& line) {
      if (line.directive() == "define") return macros.define(line);
      if (line.directive() != "undef") code.add(Mentions::of_tokens(line, line.is_directive() ? 2 : 0));
    });
  } catch (const Refusal&) {
    code = mentions_in_text(program);  // The launch may not come again, so it is saved all the same.
  }
  return macros.expanded(std::move(code));
}

/// Some drivers also take single quotes to hold a definition together.
std::vector<BuildWord> whole_definitions(const std::string& options) {
  std::vector<BuildWord> all;
  for (const BuildWord& word : split_build_options(options)) {
    const bool goes_on = !all.empty() && all.back().flag == "-D" &&
                         all.back().value.starts_with(macro_name(all.back().value) + "='") &&
                         std::ranges::count(all.back().value, '\'') == 1;
    if (goes_on) {
      all.back().value += " " + word.flag + word.value;
    } else {
      all.push_back(word);
    }
  }
  return all;
}

std::string options_in_use(const std::string& options, const Mentions& uses) {
  Lines kept;
  for (const auto& [flag, value] : whole_definitions(options)) {
    const std::string name = macro_name(value);
    const bool is_switch = value.size() <= name.size() + std::string_view("=1").size();
    // The driver's own header may ask after such a name.
    const bool is_reserved = name.starts_with('_') || lower(name).starts_with("cl_");
    if ((flag != "-D" && flag != "-U") || uses.may_form(name) ||
        (is_switch && (is_reserved || uses.tested.contains(name)))) {
      kept.push_back(flag + value);
    } else if (uses.tested.contains(name)) {
      kept.push_back(flag + name);
    }
  }
  return join(kept, " ");
}

}  // namespace

void drop_unused_definitions(CapturedProgram& program, const std::string& clang) {
  for (CapturedUnit& unit : program.units) {
    if (contains_any(unit.options, {"-D", "-U"}))
      unit.options = options_in_use(unit.options, uses_in({.units = {unit}, .headers = program.headers}, clang));
  }
  program.link_options = options_in_use(program.link_options, {});
}

}  // namespace cldiag::capture
