#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/diagnose/classify.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/watch/watch.hpp"

namespace cldiag {
namespace {

std::vector<Finding> marked(std::vector<Finding> findings, const Watched& watched,
                            const std::vector<Suppression>& suppressions) {
  const Device& device = watched.device;
  for (Finding& finding : findings) {
    finding.seen = {1, {watched.process}};
    if (!device.name.empty())
      finding.seen.devices = {text("{} ({}, driver {})", device.name, device.platform, device.driver)};
    if (!finding.place.test.empty()) finding.seen.first.front().test = finding.place.test;
    if (finding.place.callers.empty()) finding.place.callers = watched.callers;
  }
  mark_suppressed(suppressions, findings);
  return findings;
}

/// A call that is known to end this driver accounts for a failure in that call, and for one that nothing else explains.
void add_known_defects(const Watched& watched, std::vector<Finding>& findings) {
  const Evidence& evidence = watched.experiment.evidence;
  const std::string failed_call = evidence.crash ? evidence.crash->call : evidence.hang ? evidence.hang->call : "";
  const auto is_guess = [](const Finding& finding) { return finding.confidence == Confidence::possible; };
  for (const KnownDefect& defect : watched.triggers.empty() ? std::span<const KnownDefect>() : known_defects()) {
    const auto used =
        std::ranges::find_if(watched.triggers, [&](const auto& one) { return is_among(one.first, defect.triggers); });
    if (used == watched.triggers.end() || !defect.was_seen_on(watched.device)) continue;
    const std::string call = words(used->first).front();
    const bool is_hidden =
        watched.triggers.contains(defect.hidden_by_guards) && evidence.with_guards && !evidence.failed();
    const bool in_driver = evidence.hang || (evidence.crash && evidence.crash->in == Code::driver);
    // A defect that needs several attempts is a race, so its trigger is no proof even in the call that failed.
    const bool is_its_call = in_driver && failed_call == call && defect.attempts == 1;
    // A driver that aborts does so in the C library, but so does a callback of the program.
    const bool may_be_driver = in_driver || (call == "exit" && evidence.crash && evidence.crash->in == Code::unknown);
    if (!is_hidden && !is_its_call && !(may_be_driver && std::ranges::all_of(findings, is_guess))) continue;
    Finding finding = finding_of(defect, is_hidden || is_its_call ? Confidence::likely : Confidence::possible);
    finding.place.site = used->second;
    finding.evidence.insert(finding.evidence.begin(),
                            text("The program called {}{} in a way that sets off a defect of this driver. {}", call,
                                 used->second.empty() ? "" : " at " + used->second,
                                 is_hidden ? "It went on only because cldiag's guard zones go round that defect."
                                           : text("It ended with {}.", symptom_of(evidence))));
    if (is_hidden) finding.advice.emplace_back("To see the failure itself, run: cldiag watch --no-guards -- PROGRAM");
    if (is_its_call) std::erase_if(findings, is_guess);
    findings.insert(in_driver || is_hidden ? std::ranges::find_if(findings, is_guess) : findings.end(),
                    std::move(finding));
  }
}

}  // namespace

std::vector<Finding> findings_of(const Watched& watched, const std::vector<Suppression>& suppressions) {
  const Evidence& evidence = watched.experiment.evidence;
  std::vector<Finding> findings = classify(evidence);
  add_known_defects(watched, findings);
  findings = marked(std::move(findings), watched, suppressions);
  // Whether an earlier fault led to a crash in the host's code is a guess, which must not suppress that crash too.
  const auto excuses = [](const Finding& finding) {
    return !finding.suppression.empty() && finding.cause != Cause::unknown;
  };
  if (evidence.crash && evidence.crash->in == Code::host && std::all_of(findings.begin(), findings.end(), excuses)) {
    Evidence crash_alone = evidence;
    crash_alone.facts.clear();
    crash_alone.errors.clear();
    findings.push_back(marked(classify(crash_alone), watched, suppressions).at(0));
  }
  return findings;
}

}  // namespace cldiag
