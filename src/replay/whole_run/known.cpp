// Runs the recording of a known defect. What counts is what the device does, whatever its vendor and version.
#include <utility>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::replay {

namespace {

Result run_alone(const KnownDefect& defect, const Device& device, const Settings& settings, const std::string& cache,
                 Consent& consent) {
  Result result{.name = defect.name, .device = device.id, .outcome = Outcome::skipped};
  result.reason = os::interrupted() ? "interrupted" : consent.objection(risk_of(defect, device), device);
  if (!result.reason.empty()) return result;
  const FreezeNote note(text("{} on {} {}", defect.name, device.id, printable(device.name)));
  const Recording recording = recording_of(defect);
  const PlaybackRunner runner(recording, cache);
  const double timeout = settings.timeout;
  Repeats rate;
  std::optional<Playback> failed;
  while (rate.runs < settings.runs || (!failed && rate.runs < defect.attempts)) {
    Playback run = runner.run({device, RunMode::as_recorded, timeout});
    if (!run.evidence.errors.empty() && run.evidence.errors.front().code == defect.refused_with) {
      run.outcome = Outcome::error;
      run.symptom = symptom_of(run.evidence);
    }
    if (run.outcome == Outcome::skipped && !failed) result.reason = run.symptom;
    if (run.outcome == Outcome::skipped) break;
    ++rate.runs;
    result.seconds = result.seconds.value_or(0) + run.seconds;
    if (!run.failed() && first_wrong_call(recording, run) == 0) continue;
    ++rate.same;
    failed = std::move(run);
    if (failed->outcome == Outcome::hang && !device.is_cpu()) break;
  }
  if (result.reason.empty()) result.outcome = Outcome::ok;
  if (!failed) return result;
  const std::optional<Difference> difference =
      failed->failed() ? std::nullopt
                       : wrong_data(recording, runner, device, first_wrong_call(recording, *failed), timeout);
  Finding finding = finding_of(defect, Confidence::likely);
  finding.evidence.insert(finding.evidence.begin(), failure_sentence(*failed, difference, rate));
  result.findings = {std::move(finding)};
  result.outcome = failed->failed() ? failed->outcome : Outcome::silent;
  result.symptom = failed->failed() ? failed->symptom : "wrong results";
  result.owner = Owner::driver;
  result.repeats = rate;
  if (failed->evidence.crash) result.observed = failed->evidence;
  result.command = text("cldiag run {} --device {}", defect.name, device.id);
  for (const auto& [number, program] : recording.programs) result.kernel_source += whole_source(program);
  return result;
}

/// Starting a GPU's driver takes longer than a defect's program. So those that were never seen on this platform first
/// share one process and one context. That run only clears them: one that is not clean there gets a run of its own.
std::set<std::string> cleared_together(std::span<const KnownDefect> defects, const Device& device, double timeout,
                                       const std::string& cache) {
  Recording all;
  std::map<std::uint64_t, std::string> by_last_call;
  std::vector<std::pair<const KnownDefect*, Recording>> unseen;
  for (const KnownDefect& defect : defects) {
    if (!defect.can_hang && std::ranges::count(defect.seen_on, device.platform, &NamedDriver::platform) == 0)
      unseen.emplace_back(&defect, recording_of(defect));
  }
  // A process has only one exit.
  std::stable_partition(unseen.begin(), unseen.end(), [](const auto& one) { return !one.second.exits_at_once; });
  for (const auto& [defect, own] : unseen) {
    if (std::exchange(all.exits_at_once, own.exits_at_once)) break;
    for (int attempt = 0; attempt < (own.exits_at_once ? 1 : defect->attempts); ++attempt)
      recording::append_recording(all, own);
    by_last_call[all.calls.size()] = defect->name;
  }
  if (by_last_call.size() < 2) return {};
  const FreezeNote note(text("the known defects on {} {}", device.id, printable(device.name)));
  const Playback run = PlaybackRunner(all, cache).run({device, RunMode::as_recorded, timeout});
  std::set<std::string> cleared;
  if (run.outcome != Outcome::ok) return cleared;
  for (const auto& [call, name] : by_last_call) cleared.insert(name);
  for (const std::uint64_t call : wrong_calls(all, run)) cleared.erase(by_last_call.lower_bound(call)->second);
  return cleared;
}

}  // namespace

Recording recording_of(const KnownDefect& defect) {
  const os::TemporaryFolder folder;
  if (const std::string problem = recording::write_files(folder.path(), files_of(defect)); !problem.empty())
    throw Refusal(text("cannot write to {}: {}", folder.path(), problem), Status::internal);
  // Its data stands in its calls, so it needs the folder no longer.
  return recording::load(folder.path());
}

std::vector<Result> run_known_defects(std::span<const KnownDefect> defects, const Device& device,
                                      const Settings& settings, Consent& consent) {
  // A new cache would cost NVIDIA's driver 2 s, and these few kernels take little room in the usual one.
  const os::TemporaryFolder folder;
  const std::string cache = device.is_cpu() ? folder.path() : "";
  const std::set<std::string> cleared =
      settings.runs == 1 ? cleared_together(defects, device, settings.timeout, cache) : std::set<std::string>();
  std::vector<Result> results;
  for (const KnownDefect& defect : defects) {
    if (os::interrupted()) break;
    results.push_back(cleared.contains(defect.name)
                          ? Result{.name = defect.name, .device = device.id, .outcome = Outcome::ok}
                          : run_alone(defect, device, settings, cache, consent));
  }
  return results;
}

Risk risk_of(const KnownDefect& defect, const Device& device) {
  return defect.can_hang && !device.is_cpu() ? Risk::reset : Risk::none;
}

}  // namespace cldiag::replay
