#include "cldiag/report/model.hpp"

#include <algorithm>

#include "cldiag/diagnose/classify.hpp"
#include "cldiag/evidence/symptom.hpp"

namespace cldiag {

Result make_result(const std::string& name, const std::string& device, const Experiment& experiment) {
  Result result{name, device, Outcome::skipped, experiment.skipped};
  result.trials = experiment.trials;
  if (!experiment.skipped.empty()) return result;

  const Evidence& evidence = experiment.evidence;
  result.seconds = experiment.seconds;
  result.enqueues = experiment.enqueues;
  result.interrupted = experiment.interrupted;
  result.notes = experiment.notes;
  result.measurements = experiment.measurements;
  result.steps = experiment.steps;
  if (experiment.interrupted && !evidence.failed() && evidence.otherwise_correct) {
    result.reason = "interrupted";
    return result;
  }
  if (const auto rate = result.measurements.extract("enqueues_per_second")) result.enqueues_per_second = rate.mapped();
  result.findings = classify(evidence);
  result.outcome = outcome_of(evidence, !result.findings.empty());
  if (!evidence.errors.empty()) result.first_error = evidence.errors.front();
  const bool follows_refusal = !result.findings.empty() && result.findings.front().cause == Cause::ignored_error;
  if (follows_refusal && !evidence.earlier_refusals.empty()) result.first_error = evidence.earlier_refusals.front();
  // Even an error that the program dropped, and that led to nothing, is its first. An absent property is none.
  for (const CallError& refused : experiment.refused) {
    if (!result.first_error && !refused.call.starts_with("clGet")) result.first_error = refused;
  }
  result.launches = experiment.launches;
  result.refused = experiment.refused;
  result.kernels = experiment.kernels;
  result.timings = experiment.timings;
  result.not_covered = experiment.not_covered;
  result.coverage = experiment.coverage;
  result.recovery = evidence.recovery;
  result.symptom = symptom_of(evidence);
  result.correct_code_failed = correct_code_failed(evidence, result.findings);
  result.remarks = driver_remarks(evidence);
  result.last_calls = experiment.last_calls;
  result.observed = evidence;
  result.other_log_lines = experiment.other_log_lines;
  if (!result.findings.empty()) result.owner = owner_of(result.findings.front().cause);
  if (result.owner && result.findings.front().confidence == Confidence::possible && result.recovery != Recovery::none)
    result.owner = Owner::unknown;
  // A fault may cost its own process everything, but not the next one's.
  if (result.recovery == Recovery::none && result.owner == Owner::program) result.owner = Owner::driver;
  if (evidence.otherwise_correct && evidence.failed()) {
    const Finding outside = classify(seen_from_outside(evidence)).front();
    result.from_outside = {outside.cause, outside.confidence};
  }
  return result;
}

std::optional<double> measured(const Result& result, const std::string& key) {
  const auto found = result.measurements.find(key);
  return found == result.measurements.end() ? std::nullopt : std::optional(found->second);
}

bool is_merged(const Result& result) { return result.measurements.contains("runs"); }

std::vector<const Result*> results_on(const Report& report, const Device& device) {
  std::vector<const Result*> results;
  for (const Result& result : report.results) {
    if (result.device == device.id) results.push_back(&result);
  }
  return results;
}

const Device* device_of(const Report& report, const Result& result) {
  const auto found = std::find_if(report.devices.begin(), report.devices.end(),
                                  [&](const Device& device) { return device.id == result.device; });
  return found == report.devices.end() ? nullptr : &*found;
}

}  // namespace cldiag
