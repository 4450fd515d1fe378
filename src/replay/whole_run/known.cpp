// Runs the recording of a known defect. What counts is what the device does, whatever its vendor and version.
#include "cldiag/base/escape.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::replay {

Recording recording_of(const KnownDefect& defect) {
  const os::TemporaryFolder folder;
  if (const std::string problem = recording::write_files(folder.path(), files_of(defect)); !problem.empty())
    throw Refusal(text("cannot write to {}: {}", folder.path(), problem), Status::internal);
  // Its data stands in its calls, so it needs the folder no longer.
  return recording::load(folder.path());
}

Result run_known_defect(const KnownDefect& defect, const Device& device, const Settings& settings,
                        const std::string& cache, Consent& consent) {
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
    if (run.outcome == Outcome::skipped && !failed) result.reason = run.symptom;
    if (run.outcome == Outcome::skipped) break;
    ++rate.runs;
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
  result.command = text("cldiag run {} --device {}", defect.name, device.id);
  for (const auto& [number, program] : recording.programs) result.kernel_source += whole_source(program);
  return result;
}

Risk risk_of(const KnownDefect& defect, const Device& device) {
  return defect.can_hang && !device.is_cpu() ? Risk::reset : Risk::none;
}

}  // namespace cldiag::replay
