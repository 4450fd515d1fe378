#include "details.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "watch_details.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

std::optional<Growth> growth_of(const Result& result) {
  return result.observed && result.observed->growth && result.observed->growth->items > 0 ? result.observed->growth
                                                                                          : std::nullopt;
}

}  // namespace

std::string headline(const Result& result) {
  if (!result.symptom.empty()) return first_symptom(result, CallNames::everyday);
  if (result.device.empty()) return result.outcome == Outcome::skipped ? result.reason : join(result.notes, " ");
  if (!result.steps.empty()) return text("no error up to {}", bytes_text(result.steps.back().bytes));
  if (const auto longest = measured(result, "longest_launch_seconds"))
    return text("a launch of {} passed", duration_text(*longest));
  if (const auto waiting = measured(result, "unfinished_launches"))
    return result.findings.empty() ? "no backlog" : text("{} unfinished", count_text(*waiting));
  const std::optional<Growth> growth = growth_of(result);
  if (!growth)
    return result.trials.size() > 2 && result.outcome == Outcome::ok ? text("{} trials passed", result.trials.size())
                                                                     : "";
  if (!result.findings.empty()) return text("{} each", bytes_text(growth->bytes / growth->items));
  const std::optional<double> rate =
      result.enqueues_per_second ? result.enqueues_per_second : measured(result, "submissions_per_second");
  return rate ? text("{} at {}/s", count_text(growth->items), count_text(*rate)) : "";
}

Lines detail_lines(const Result& result, bool is_brief) {
  Lines lines;
  if (!result.steps.empty()) lines.push_back(text("The driver gave {}.", steps_text(result.steps)));
  if (const auto longest = measured(result, "longest_launch_seconds"))
    lines.push_back(text("The longest launch that passed took {}.", duration_text(*longest)));
  if (const auto limit = measured(result, "ended_after_seconds"))
    lines.push_back(text("The next launch was ended after {}.", duration_text(*limit)));
  if (const std::optional<Growth> growth = growth_of(result); growth && !measured(result, "allocated_bytes")) {
    lines.push_back(text(
        "Over {}, host memory changed by {}, and the time for each enqueue went from {:.3g} to {:.3g} microseconds.",
        counted(growth->items, "enqueue"), bytes_text(growth->bytes), growth->first_latency * 1e6,
        growth->last_latency * 1e6));
  }
  if (result.enqueues_per_second)
    lines.push_back(text("The run made {} launches a second.", count_text(*result.enqueues_per_second)));
  for (const Trial& trial : result.trials)
    lines.push_back(text("{}: {}", trial.label, trial.symptom.empty() ? name_of(trial.outcome) : trial.symptom));
  append(lines, watch_lines(result, is_brief));
  if (result.repeats)
    lines.push_back(text("{} of {} runs ended in this way.", result.repeats->same, result.repeats->runs));
  for (const Match& match : result.matches) {
    lines.push_back(text("On that machine, {} on {} gave {}. Its cause was {}.", match.name, match.device,
                         match.symptom, name_of(match.cause)));
  }
  if (result.recovery) lines.push_back(text("Afterwards {}.", recovery_text(*result.recovery)));
  if (const auto& outside = result.from_outside; outside && !result.correct_code_failed) {
    lines.push_back(outside->cause == Cause::unknown ? "From the symptoms alone, cldiag could not tell the cause."
                                                     : text("From the symptoms alone, cldiag would say {} ({}).",
                                                            name_of(outside->cause), name_of(outside->confidence)));
  }
  append(lines, result.notes);
  constexpr std::ptrdiff_t most_remarks = 3;
  const std::ptrdiff_t more = is_brief ? std::ssize(result.remarks) - most_remarks - 1 : 0;
  append(lines, result.remarks);
  if (more > 0) {
    lines.erase(lines.end() - 1 - more, lines.end() - 1);
    lines.insert(lines.end() - 1, text("With -v, cldiag lists {}.", counted(more, "more remark")));
  }
  if (!result.next_command.empty()) lines.push_back("Run this next: " + result.next_command);
  return lines;
}

}  // namespace cldiag
