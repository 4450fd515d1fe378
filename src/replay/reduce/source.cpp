#include "replay/reduce/source.hpp"

#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/instrument/reachable.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/tools.hpp"
#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {
namespace {

using instrument::tokens_of;

/// With Clang's macros for the device's, so it may well come out as another kernel, which the test then refuses.
Capture preprocessed(const std::string& clang, Capture capture) {
  const os::TemporaryFolder folder;
  capture::save_source(capture.program, folder.path());
  for (std::size_t i = 0; i < capture.program.units.size(); ++i) {
    Lines arguments{"-E", "-P", "-cl-no-stdinc"};
    append(arguments, clang_arguments(capture.program, i, folder.path()));
    CapturedUnit& unit = capture.program.units[i];
    unit.source = instrument::run_clang(clang, arguments, false, capture::limits::clang_seconds).output;
    Lines options;
    for (const BuildWord& word : split_build_options(unit.options)) {
      if (word.flag != "-D" && word.flag != "-U") options.push_back(word.flag);
    }
    unit.options = join(options, " ");
  }
  capture.program.headers.clear();
  return capture;
}

Capture as_one_unit(Capture capture) {
  CapturedProgram& program = capture.program;
  for (std::size_t i = 1; i < program.units.size(); ++i) program.units[0].source += "\n" + program.units[i].source;
  program.units.resize(1);
  program.linked = false;
  program.link_options.clear();
  return capture;
}

/// Those whose name stands nowhere else in the kernel's unit.
Capture without_unused_parameters(Capture capture) {
  for (CapturedUnit& unit : capture.program.units) {
    const std::vector<std::string_view> tokens = tokens_of(unit.source, true);
    const auto name = std::find(tokens.begin(), tokens.end(), capture.kernel);
    if (tokens.end() - name < 2 || name[1] != "(") continue;
    const std::size_t open = name[1].data() - unit.source.data();
    const std::size_t length = instrument::closing_bracket(unit.source, open) - open - 1;
    Lines kept;
    for (const std::string& parameter : words(unit.source.substr(open + 1, length), ',')) {
      if (std::count(name, tokens.end(), tokens_of(parameter).back()) > 1) kept.push_back(parameter);
    }
    unit.source.replace(open + 1, length, kept.empty() ? "void" : join(kept, ", "));
  }
  return capture;
}

}  // namespace

Capture without_unreachable(Capture capture) {
  Lines units;
  for (const CapturedUnit& unit : capture.program.units) units.push_back(capture::without_comments(unit.source));
  units = instrument::reachable_source(units, capture.kernel);
  for (std::size_t i = 0; i < units.size(); ++i) capture.program.units[i].source = units[i];
  return capture;
}

std::optional<Interval> kernel_body(const Capture& capture) {
  if (capture.kernel.empty() || capture.program.units.size() != 1 || !capture.program.headers.empty())
    return std::nullopt;
  const std::string& source = capture.program.units.front().source;
  const std::vector<std::string_view> tokens = tokens_of(source, true);
  if (tokens !=
      tokens_of(
          without_unreachable({.program = capture.program, .kernel = capture.kernel}).program.units.front().source,
          true))
    return std::nullopt;
  const auto is_end = [](std::string_view token) { return token == "{" || token == ";"; };
  for (auto name = tokens.begin(); (name = std::find(name, tokens.end(), capture.kernel)) != tokens.end(); ++name) {
    const auto end = std::find_if(name, tokens.end(), is_end);
    if (end == tokens.end() || *end != "{" || name[1] != "(") continue;
    const std::size_t open = end->data() - source.data();
    return Interval{open, std::min(instrument::closing_bracket(source, open) + 1, source.size())};
  }
  return std::nullopt;
}

void prune_source(const std::string& clang, const Capture& current, const Attempt& attempt) {
  if (current.program.units.empty()) return;
  const auto try_smaller = [&](Capture candidate) {
    if (tokens_of(whole_source(candidate.program)).size() < tokens_of(whole_source(current.program)).size())
      attempt(std::move(candidate));
  };
  if (!clang.empty() &&
      (contains(whole_source(current.program), '#') || contains(current.program.units[0].options, "-D")))
    attempt(preprocessed(clang, current));
  if (!current.kernel.empty()) try_smaller(without_unreachable(current));
  if (current.program.linked) attempt(as_one_unit(current));
  if (!current.kernel.empty() && !clang.empty()) try_smaller(without_unused_parameters(current));
  Capture plain = current;
  for (CapturedUnit& unit : plain.program.units) unit.options.clear();
  if (!current.program.units[0].options.empty()) attempt(std::move(plain));
}

void format_source(const Capture& current, const Attempt& attempt) {
  const os::TemporaryFolder folder;
  capture::save_source(current.program, folder.path());
  Capture candidate = current;
  for (std::size_t i = 0; i < candidate.program.units.size(); ++i) {
    std::string& source = candidate.program.units[i].source;
    const char* style = "-style={BasedOnStyle: Google, ColumnLimit: 100, MaxEmptyLinesToKeep: 0, SortIncludes: false}";
    source = os::tool_output({"clang-format", style, folder.path() + "/" + capture::unit_file(i)}).value_or(source);
  }
  if (whole_source(candidate.program) != whole_source(current.program)) attempt(std::move(candidate));
}

}  // namespace cldiag::replay
