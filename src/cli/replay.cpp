// `replay` and `reduce`: a recording or a captured launch on each chosen device.
#include "cldiag/replay/replay.hpp"

#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/exchange.hpp"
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

/// The folder's expected results are one of the replay's inputs, so other ones do not replace them.
std::string add_expected(const replay::Run& reference, Capture& capture, const std::string& folder) {
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    const std::string& saved = capture.memory[i].expected;
    if (!saved.empty() && saved != reference.outputs->at(i))
      return "The folder's expected-N.bin files hold other bytes than this replay takes for right, and were left as "
             "they are. To renew them, delete them and replay it again.";
  }
  replay::expect(reference, capture);
  const std::string problem = capture::save_expected(capture, folder);
  return problem.empty() ? "The expected results were added to the folder, for its standalone program to compare with."
                         : text("The expected results could not be added to the folder: {}.", problem);
}

Refusal lack_of_memory(const Options& options) {
  return Refusal(text("the capture {} is too large for the memory that this process may use", options.subject.at(0)));
}

Status status_of_replay(const Result& result) {
  return result.outcome == Outcome::skipped ? Status::unexamined : result.findings.empty() ? Status::ok : Status::wrong;
}

Status replay_whole_run(const Options& options, Report& report) {
  const recording::Recording recording = replay::open_recording(options.subject.at(0));
  const std::optional<replay::Settings> settings = replay_settings(options, report);
  if (!settings) return Status::unexamined;
  Consent consent = Consent::on_terminal(options.yes);
  Result& result = report.results.emplace_back(replay::replay_recording(recording, *settings, consent));
  name_folder(options.subject.at(0), result);
  return status_of_replay(result);
}

}  // namespace

Status replay_command(const Options& options, Report& report) try {
  const std::string& folder = options.subject.at(0);
  if (recording::is_recording(folder)) return replay_whole_run(options, report);
  Capture capture = replay::open_capture(folder);
  const std::optional<replay::Settings> settings = replay_settings(options, report);
  if (!settings) return Status::unexamined;
  Consent consent = Consent::on_terminal(options.yes);
  const replay::Evaluation evaluation = replay::evaluate(capture, *settings, consent);
  if (os::interrupted()) {
    report.results.push_back(replay::to_result(evaluation, {}, "replay"));
    report.results.back().reason = "interrupted";
    report.results.back().replay->summary = "The replay was interrupted, so it has no verdict.";
    return Status::interrupted;
  }
  const replay::Verdict verdict = replay::judge(evaluation);
  Result& result = report.results.emplace_back(replay::to_result(evaluation, verdict, "replay"));
  name_folder(folder, result);
  if (verdict.difference && verdict.blame == Blame::driver && !verdict.is_tied())
    result.notes.push_back(add_expected(*verdict.reference, capture, folder));
  return status_of_replay(result);
} catch (const std::bad_alloc&) {
  throw lack_of_memory(options);
}

Status reduce_command(const Options& options, Report& report) try {
  const std::string& folder = options.subject.at(0);
  const bool is_whole_run = recording::is_recording(folder);
  const recording::Recording recording = is_whole_run ? replay::open_recording(folder) : recording::Recording{};
  const Capture capture = is_whole_run ? Capture{} : replay::open_capture(folder);
  capture::claim_folder(options.capture);
  const std::optional<replay::Settings> settings = replay_settings(options, report);
  if (!settings) return Status::unexamined;
  Consent consent = Consent::on_terminal(options.yes);
  const replay::Reduction reduction{*settings, options.budget, options.capture};
  const Result& result =
      report.results.emplace_back(is_whole_run ? replay::reduce_recording(recording, reduction, consent)
                                               : replay::reduce(capture, reduction, consent));
  return result.capture.empty() ? Status::unexamined : Status::ok;
} catch (const std::bad_alloc&) {
  throw lack_of_memory(options);
}

}  // namespace cldiag
