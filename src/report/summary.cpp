#include "summary.hpp"

#include <algorithm>

#include "cldiag/base/numbers.hpp"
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

void add_health(const std::vector<const Result*>& results, Lines& lines) {
  for (const Result* result : results) {
    if (result->correct_code_failed && !result->findings.empty()) {
      lines.push_back(text("Correct code failed in {}: {}. Details: cldiag run {} --device {}", result->name,
                           finding_title(result->findings.front()), result->name, result->device));
    }
    if (result->recovery == Recovery::none)
      lines.push_back(text("After {} even a new process failed, so cldiag stopped on this device.", result->name));
  }
  const bool any_passed = std::any_of(results.begin(), results.end(),
                                      [](const Result* result) { return result->outcome != Outcome::skipped; });
  if (lines.empty() && any_passed)
    lines.emplace_back("The driver is healthy: all correct code passed, and each failure above was planted.");
}

void add_symptoms(const std::vector<const Result*>& results, Lines& lines) {
  Groups causes;
  std::map<std::string, Recovery> worst;
  std::map<std::string, Outcome> outcomes;
  Lines unnoticed;
  for (const Result* result : results) {
    if (result->findings.empty() || result->correct_code_failed) continue;
    const std::string cause(phrase_for(result->findings.front().cause));
    if (result->outcome == Outcome::silent) {
      if (result->steps.empty()) add_once(unnoticed, cause);
      continue;
    }
    // Where a crash lands is a matter of timing, and means nothing.
    const std::string symptom = result->outcome == Outcome::error   ? short_symptom(*result)
                                : result->outcome == Outcome::crash ? "A crash"
                                                                    : "A hang";
    add_once(causes[symptom], cause);
    outcomes[symptom] = result->outcome;
    worst[symptom] = std::max(worst[symptom], result->recovery.value_or(Recovery::same_queue));
  }
  for (const auto& [symptom, meanings] : causes.groups) {
    const Outcome outcome = outcomes[symptom];
    lines.push_back(text("{} {} {}{}.", symptom, outcome == Outcome::error ? "means" : "can mean",
                         listed(meanings, "or"),
                         outcome == Outcome::crash ? "" : "; " + recovery_text(worst[symptom])));
  }
  if (!unnoticed.empty()) lines.push_back(text("The driver says nothing about {}.", listed(unnoticed, "or")));
}

}  // namespace

Lines summarise(const std::vector<const Result*>& results) {
  Lines lines;
  add_health(results, lines);
  add_symptoms(results, lines);
  Groups skipped;
  for (const Result* result : results) {
    if (!result->steps.empty()) lines.push_back(text("{}: {}.", result->name, steps_text(result->steps)));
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
