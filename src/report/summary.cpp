#include "summary.hpp"

#include <algorithm>

#include "cldiag/base/numbers.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/report/repeats.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

/// Keeps the order in which keys first came.
class Groups {
 public:
  Lines& operator[](const std::string& key) {
    const auto found =
        std::find_if(groups.begin(), groups.end(), [&](const auto& group) { return group.first == key; });
    return found != groups.end() ? found->second : groups.emplace_back(key, Lines{}).second;
  }
  std::vector<std::pair<std::string, Lines>> groups;
};

void add_correct_code(const std::vector<const Result*>& results, Lines& lines) {
  Lines passed;
  int controls = 0;
  for (const Result* result : results) {
    if (find_known_defect(result->name) != nullptr) continue;
    if (result->correct_code_failed && !result->findings.empty()) {
      lines.push_back(
          text("Correct code failed in {}, with the finding {}. For the details, run: cldiag run {} --device {}",
               result->name, finding_title(result->findings.front()), result->name, result->device));
    } else if (result->outcome == Outcome::ok) {
      passed.push_back(result->name);
    } else if (result->observed && result->observed->control == Control::passed) {
      ++controls;
    }
    if (result->recovery == Recovery::none)
      lines.push_back(
          text("After {}, even a new process failed, so cldiag stopped testing this device.", result->name));
  }
  if (controls > 0)
    passed.push_back(text("the {} of {}", controls == 1 ? "control" : "controls", counted(controls, "planted fault")));
  if (!passed.empty())
    lines.push_back(
        text("Correct code passed in {}. These few kernels test only a small part of the driver.", listed(passed)));
}

void add_known_defects(const std::vector<const Result*>& results, Lines& lines) {
  Lines shown;
  int tried = 0;
  for (const Result* result : results) {
    tried += find_known_defect(result->name) != nullptr && result->outcome != Outcome::skipped ? 1 : 0;
    if (shows_known_defect(*result)) shown.push_back(result->name);
  }
  if (tried == 0) return;
  lines.push_back(shown.empty()
                      ? text("Of the {} that ran, none shows here.", counted(tried, "known defect"))
                      : text("Of the {} that ran, this driver has {}. For a workaround, run: cldiag run {} --device {}",
                             counted(tried, "known defect"), listed(shown), shown.front(), results.front()->device));
}

/// What a planted fault gave, and how far that can be trusted: "a crash in all 3 runs.".
std::string observation(const Result& result) {
  // The call in which a crash lands is a matter of timing.
  const std::string symptom = result.outcome == Outcome::error   ? short_symptom(result)
                              : result.outcome == Outcome::crash ? "a crash"
                                                                 : "a hang";
  const Repeats repeats = result.repeats.value_or(Repeats{1, 1});
  if (repeats.same < repeats.runs)
    return text("{} in only {} of {} runs, so do not rely on that symptom.", symptom, repeats.same, repeats.runs);
  const std::string seen = repeats.runs > 1 ? text("{} in all {} runs", symptom, repeats.runs) : symptom;
  if (symptom_may_be_chance(result))
    return seen +
           ". On a CPU device such a fault can damage the driver's memory, so your program may get another result.";
  return result.outcome == Outcome::crash || !result.recovery ? seen + "."
                                                              : text("{}; {}.", seen, recovery_text(*result.recovery));
}

void add_symptoms(const std::vector<const Result*>& results, Lines& lines) {
  Groups causes;
  Lines unnoticed;
  bool single_runs = false;
  for (const Result* result : results) {
    if (result->findings.empty() || result->correct_code_failed || shows_known_defect(*result)) continue;
    const std::string cause(phrase_for(result->findings.front().cause));
    if (result->outcome != Outcome::silent) add_once(causes[observation(*result)], cause);
    if (result->outcome == Outcome::silent && result->steps.empty()) add_once(unnoticed, cause);
    single_runs = single_runs || (result->outcome != Outcome::silent && !result->repeats);
  }
  for (const auto& [seen, faults] : causes.groups)
    lines.push_back(text("Here, {} {}gave {}", listed(faults), faults.size() > 1 ? "each " : "", seen));
  if (!unnoticed.empty()) lines.push_back(text("Here, the driver reported no error for {}.", listed(unnoticed, "or")));
  if (!causes.groups.empty())
    lines.push_back(text("{}Other faults can give the same symptoms.",
                         single_runs ? "A symptom with no count was seen in one run. " : ""));
}

}  // namespace

Lines summarise(const std::vector<const Result*>& results) {
  Lines lines;
  add_correct_code(results, lines);
  add_known_defects(results, lines);
  add_symptoms(results, lines);
  Groups skipped;
  for (const Result* result : results) {
    if (!result->steps.empty()) lines.push_back(text("{} gave {}.", result->name, steps_text(result->steps)));
    if (const auto limit = measured(*result, "ended_after_seconds"))
      lines.push_back(text("A long launch was ended after {}.", duration_text(*limit)));
    if (result->outcome == Outcome::skipped) skipped[result->reason].push_back(result->name);
    for (const std::string& note : result->notes) lines.push_back(text("{}: {}", result->name, note));
  }
  for (const auto& [reason, which] : skipped.groups) {
    lines.push_back(text("Skipped {}: {}.",
                         which.size() > 2 ? counted(static_cast<double>(which.size()), "reproducer") : listed(which),
                         reason));
  }
  return lines;
}

}  // namespace cldiag
