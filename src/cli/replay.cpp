// `replay` and `reduce`: a recording or a captured launch on each chosen device.
#include "cldiag/replay/replay.hpp"

#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "machine.hpp"

namespace cldiag {
namespace {

/// Nothing if there is no device, which has then been said.
std::optional<replay::Settings> replay_settings(const Options& options, Report& report) {
  if (!choose_devices(options, survey_machine(options, report), report)) return std::nullopt;
  return replay::Settings{report.devices, options.replays, options.hang_seconds(), options.tolerance,
                          !options.device.empty()};
}

void name_folder(const std::string& folder, Result& result) {
  for (Finding& finding : result.findings) {
    for (std::string& advice : finding.advice)
      advice = replaced(advice, "reduce DIR OUT", text("reduce {} small", os::typed_path(folder)));
  }
}

Refusal lack_of_memory(const Options& options) {
  return Refusal(text("{} is too large for the memory that this process may use", options.subject.at(0)));
}

}  // namespace

Status replay_command(const Options& options, Report& report) try {
  const std::string& folder = options.subject.at(0);
  const recording::Recording recording = replay::open_recording(folder);
  std::optional<Capture> launch;
  if (recording.is_capture) launch = recording::captured_launch(recording);
  const std::optional<replay::Settings> settings = replay_settings(options, report);
  if (!settings) return Status::unexamined;
  Consent consent = Consent::on_terminal(options.yes);
  Result& result =
      report.results.emplace_back(launch ? replay::replay_launch(std::move(*launch), folder, *settings, consent)
                                         : replay::replay_recording(recording, *settings, consent));
  name_folder(folder, result);
  if (os::interrupted()) return Status::interrupted;
  return result.outcome == Outcome::skipped ? Status::unexamined : result.findings.empty() ? Status::ok : Status::wrong;
} catch (const std::bad_alloc&) {
  throw lack_of_memory(options);
}

Status reduce_command(const Options& options, Report& report) try {
  const recording::Recording recording = replay::open_recording(options.subject.at(0));
  capture::claim_folder(options.capture);
  const std::optional<replay::Settings> settings = replay_settings(options, report);
  if (!settings) return Status::unexamined;
  Consent consent = Consent::on_terminal(options.yes);
  const Result& result = report.results.emplace_back(
      replay::reduce_recording(recording, {*settings, options.budget, options.capture}, consent));
  return result.capture.empty() ? Status::unexamined : Status::ok;
} catch (const std::bad_alloc&) {
  throw lack_of_memory(options);
}

}  // namespace cldiag
