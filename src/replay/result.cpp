// The verdict and the table of what ran, as a report holds them.
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/verdict.hpp"
#include "replay/outputs.hpp"

namespace cldiag::replay {
namespace {

std::pair<Outcome, std::string> effect_of_fill(const Evaluation& evaluation, const Run& filled) {
  for (const Run& run : evaluation.runs) {
    if (run.device.id != filled.device.id || run.mode != RunMode::zero_fill || !run.outputs) continue;
    if (!depends_on_fill(evaluation.capture, *run.outputs, *filled.outputs))
      return {Outcome::ok, "the same results with both fills"};
    return {Outcome::silent, "other results than with the other fill"};
  }
  return {Outcome::ok, "not compared"};
}

std::pair<Outcome, std::string> outcome_and_detail(const Evaluation& evaluation, const Verdict& verdict,
                                                   const Run& run) {
  const Capture& capture = evaluation.capture;
  if (const std::vector<Finding> faults = faults_seen(run); !faults.empty() && run.outcome != Outcome::skipped) {
    Lines causes;
    for (const Finding& fault : faults) add_once(causes, std::string(name_of(fault.cause)));
    return {run.failed() ? run.outcome : Outcome::silent, listed(causes)};
  }
  if (run.outcome != Outcome::ok) return {run.outcome, run.symptom};
  if (capture.kernel.empty()) return {Outcome::ok, "it builds"};
  if (run.mode == RunMode::checked)
    return {Outcome::ok, run.unchecked.empty() ? "no finding" : "not all checked: " + run.unchecked};
  if (run.mode == RunMode::zero_fill) return {Outcome::ok, "to compare with the other fill"};
  if (run.mode == RunMode::pattern_fill) return effect_of_fill(evaluation, run);
  const bool as_original = run.mode == RunMode::as_captured && is_as_in_program(capture, *run.outputs);
  const std::string remark = as_original ? "the same bytes as in the program" : "";
  if (verdict.reference == nullptr) return {Outcome::ok, remark};
  const std::optional<Difference> found =
      first_difference(capture, *verdict.reference->outputs, *run.outputs, evaluation.tolerance);
  if (found) return {Outcome::silent, difference_text(*found) + (as_original ? ", as in the program" : "")};
  return {Outcome::ok, remark};
}

std::vector<ReplayRow> rows_of(const Evaluation& evaluation, const Verdict& verdict) {
  std::vector<ReplayRow> rows;
  for (const Run& run : evaluation.runs) {
    const auto [outcome, detail] = outcome_and_detail(evaluation, verdict, run);
    const ReplayRow row{run.device.id, run.mode, outcome == Outcome::skipped ? 0 : 1, outcome, detail};
    const auto same = std::find_if(rows.begin(), rows.end(), [&](const ReplayRow& other) {
      return other.device == row.device && other.mode == row.mode && other.outcome == row.outcome &&
             (row.outcome != Outcome::ok || other.detail == row.detail);
    });
    same != rows.end() ? void(same->runs += row.runs) : rows.push_back(row);
  }
  append(rows, evaluation.experiments);
  return rows;
}

}  // namespace

Result to_result(const Evaluation& evaluation, const Verdict& verdict, const std::string& name) {
  const Capture& capture = evaluation.capture;
  Result result{.name = name, .findings = verdict.findings, .notes = verdict.notes};
  append(result.notes, capture.program.gaps);
  Replay& replay = result.replay.emplace(
      Replay{verdict.blame, verdict.summary, capture.kernel.empty() ? "" : recording::launch_summary(capture),
             evaluation.tolerance, rows_of(evaluation, verdict), verdict.difference});
  const Run* failing = verdict.failing;
  if (failing == nullptr) {
    if (verdict.blame != Blame::nothing) {
      result.outcome = Outcome::skipped;
      result.reason =
          verdict.summary.empty() ? "the capture ran on no device" : "the capture did not run on its own device";
      if (verdict.summary.empty()) replay.summary = "The capture ran on no device. The table says why.";
    }
    return result;
  }
  result.device = failing->device.id;
  result.outcome = failing->failed() ? failing->outcome : Outcome::silent;
  result.symptom = replay.is_tied() ? "different results" : verdict.difference ? "wrong results" : failing->symptom;
  const Finding& first = result.findings.front();
  result.owner = first.confidence == Confidence::possible ? Owner::unknown : owner_of(first.cause);
  if (failing->mode != RunMode::as_captured) return result;
  result.repeats = verdict.rate;
  if (failing->failed()) result.observed = failing->evidence;
  if (!failing->evidence.errors.empty()) result.first_error = failing->evidence.errors.front();
  for (const Run& run : evaluation.runs) {
    const auto goes_wrong = [&](const ReplayRow& row) {
      return row.device == run.device.id && row.mode == RunMode::as_captured && row.outcome != Outcome::ok;
    };
    if (!replay.is_tied() && std::none_of(replay.rows.begin(), replay.rows.end(), goes_wrong))
      add_once(replay.correct_devices, run.device.id);
  }
  return result;
}

}  // namespace cldiag::replay
