#include "next_steps.hpp"

#include "cldiag/base/lists.hpp"

namespace cldiag {
namespace {

/// Whether the step ends in the command that has just run, or in one that has no check beyond those.
bool repeats(const std::string& step, const Lines& own) {
  const std::size_t start = step.rfind(": cldiag ");
  if (start == npos || !step.ends_with("-- PROGRAM")) return false;
  const bool has_all = is_among("--all", own);
  const auto is_check = [](const std::string& word) {
    return is_among(word, {"--all", "--bounds", "--races", "--uninit", "--numbers"});
  };
  if (step.ends_with(": cldiag watch -- PROGRAM") && std::ranges::any_of(own, is_check)) return false;
  return std::ranges::all_of(words(between(step.substr(start), ": ", " -- PROGRAM")), [&](const std::string& word) {
    return is_among(word, own) || (has_all && is_among(word, {"--bounds", "--races", "--uninit"}));
  });
}

}  // namespace

void complete_next_steps(Report& report) {
  const std::size_t mark = report.command_line.find(" -- ");
  if (mark == npos) return;
  const Lines own = words(report.command_line.substr(0, mark));
  const std::string program = report.command_line.substr(mark + 4);
  const auto complete = [&](Lines& steps) {
    std::erase_if(steps, [&](const std::string& step) { return repeats(step, own); });
    for (std::string& step : steps) {
      if (step.ends_with(" -- PROGRAM") || step.ends_with(" --args PROGRAM"))
        step.replace(step.rfind(' ') + 1, npos, program);
    }
  };
  for (Result& result : report.results) {
    complete(result.notes);
    complete(result.remarks);
    for (Finding& finding : result.findings) complete(finding.advice);
  }
}

}  // namespace cldiag
