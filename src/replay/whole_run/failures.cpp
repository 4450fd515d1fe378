// A crash, a hang or an error of the whole run: is it that of one launch, or does it need the sequence?
#include "cldiag/base/numbers.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/whole_run/examination.hpp"

namespace cldiag::replay {
namespace {

bool fails_in_one_launch(Examiner& examiner, const Playback& failed) {
  const std::optional<Call> own_call = find_call(examiner.recording, failed.position);
  const bool in_build = own_call && own_call->is(Function::clBuildProgram);
  const Playback stepwise = in_build ? failed : examiner.play({failed.device, RunMode::stepwise});
  if (!in_build) examiner.add_row(stepwise, "it does not fail with a wait after each command");
  const std::optional<Call> call = stepwise.failed() ? find_call(examiner.recording, stepwise.position) : std::nullopt;
  if (!call) return false;
  const std::string introduction = text("The run fails at {}.", examiner.call_text(stepwise.position));
  std::optional<Capture> capture;
  if (call->is_launch())
    capture = examiner.play({.device = failed.device, .mode = RunMode::stepwise, .until = stepwise.position})
                  .capture_of(stepwise.position);
  recording::walk(call->is(Function::clBuildProgram, Function::clCreateKernel) ? examiner.recording.calls : Lines{},
                  [&](const Call& one, const recording::Objects& objects) {
                    if (one[Key::call] != stepwise.position) return true;
                    const Call& build = one.has(Key::source) ? one : objects[one[Key::program]].creation;
                    capture = {examiner.recording.origin, examiner.recording.programs.at(build[Key::source])};
                    return false;
                  });
  return capture && examiner.add_launch(stepwise.position, std::move(*capture), introduction);
}

/// Says what speaks against a defect, if anything does.
void weigh_failure(const Examiner& examiner, const Playback& failed, const std::vector<Playback>& others,
                   Finding& finding) {
  const auto give_up = [&](std::string sentence, std::string advice) {
    finding = {Cause::unknown, Confidence::possible, finding.evidence, {}, {std::move(advice)}, finding.place};
    finding.evidence.push_back(std::move(sentence));
  };
  const auto is_other_driver = [&](const Playback& run) { return run.device.platform != failed.device.platform; };
  const auto sound = std::ranges::find(others, Outcome::ok, &Playback::outcome);
  const Evidence& evidence = failed.evidence;
  if (sound != others.end()) finding.evidence.push_back(text("{} has no such failure.", device_label(sound->device)));
  if (!examiner.unchecked.empty())
    return give_up(text("The checks could not clear the program: {}.", examiner.unchecked),
                   "Replay it where the checks cover all kernels, or run the program under Oclgrind.");
  if (sound == others.end() &&
      std::ranges::any_of(others, [&](const Playback& run) { return is_other_driver(run) && run.failed(); }))
    return give_up("Every driver fails on it, which points to the program, though the checks found nothing.",
                   "To find the calls that fail, run: cldiag reduce DIR OUT");
  if (failed.outcome == Outcome::error && evidence.watchdog.present != Answer::no && !failed.device.is_cpu() &&
      evidence.seconds_to_failure.value_or(0) >= shortest_watchdog)
    return give_up("Its commands ran long enough for a watchdog to end them.",
                   "To see this device's limit, run: cldiag run long-kernel");
  if (!examiner.found.checker) {
    if (failed.outcome == Outcome::hang)
      return give_up("It ended in no run, so the program may wait for something that never comes.",
                     "To see what it waits for, run: cldiag watch --timeout 30 -- PROGRAM");
    finding.confidence = Confidence::possible;
    return finding.evidence.emplace_back(
               "The checks found no fault, but their run failed too, so one may have gone unseen."),
           void();
  }
  finding.evidence.push_back(text("On {}, the checks found no fault in the program's calls or kernels.",
                                  device_label(*examiner.found.checker)));
}

}  // namespace

void examine_failure(Examiner& examiner, const std::vector<Playback>& runs, const std::vector<Playback>& others) {
  const Playback& failed = *std::ranges::find_if(runs, &Playback::failed);
  if (fails_in_one_launch(examiner, failed)) return;
  const auto is_alike = [&](const Playback& run) { return run.failed() && run.signature() == failed.signature(); };
  const Repeats rate{static_cast<int>(runs.size()), static_cast<int>(std::ranges::count_if(runs, is_alike))};
  Finding finding{Cause::driver_defect,
                  Confidence::likely,
                  {text("{} gave {}, in {} of {}. That was at {}.", device_label(failed.device), failed.symptom,
                        rate.same, counted(rate.runs, "run"), examiner.call_text(failed.position)),
                   "No launch fails alone, so it takes a sequence of calls."}};
  examiner.place(failed.position, finding.place);
  weigh_failure(examiner, failed, others, finding);
  Result result = result_of(std::move(finding), failed.device, failed.outcome, failed.symptom);
  result.repeats = rate;
  result.observed = failed.evidence;
  if (!failed.evidence.errors.empty()) result.first_error = failed.evidence.errors.front();
  examiner.found.anomalies.push_back(
      {failed.position != 0 ? failed.position : UINT64_MAX, std::move(result), {}, SequenceFailure{failed, rate}});
}

}  // namespace cldiag::replay
