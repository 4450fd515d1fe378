// `reduce` for a recording.
#include "cldiag/base/clock.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/whole_run/call_reducer.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::replay {
namespace {

Result unreduced(Result result, std::string_view why) {
  result.notes.push_back(text("Nothing was reduced, since {}.", why));
  return result;
}

Result reduce_sequence(const Recording& original, const Examination& examination, const SequenceFailure& failure,
                       const Reduction& reduction, double deadline, Consent& consent) {
  const Settings& settings = reduction.settings;
  const Result first = to_result(examination, settings, "reduce");
  const Device& device = failure.run.device;
  const Risk risk = device.is_cpu() ? Risk::none : failure.run.outcome == Outcome::hang ? Risk::hang : Risk::reset;
  if (const std::string objection = consent.objection(risk, device); !objection.empty())
    throw Refusal(
        text("reducing runs the failing calls on {} {} hundreds of times: {}", device.id, device.name, objection),
        Status::unexamined);
  // A GPU is spared the checked runs if a CPU device plays the recording too.
  std::optional<Device> checker = examination.checker;
  for (const Device& other : settings.devices) {
    if (checker && !checker->is_cpu() && other.is_cpu() && !is_llvmpipe(other.name) &&
        std::ranges::count(examination.sound_devices, other.id) > 0)
      checker = other;
  }
  const Repeats& rate = failure.rate;
  const SequenceGoal goal{
      device,
      failure.run.signature(),
      rate.same < rate.runs ? 2 * rate.runs / rate.same : 1,
      checker,
      std::max(settings.timeout, failure.run.outcome == Outcome::hang ? 0 : 3 * failure.run.seconds),
      deadline};
  log::note(text("Reducing {}.", recording::count_calls(original.calls).summary()));
  const FreezeNote note(text("a reduction on {} {}", device.id, printable(device.name)));
  double next_note = now_seconds() + 5;
  CallReducer reducer(original, goal, [&](const Recording& best) {
    recording::save(as_reduced(best, first, device), reduction.folder);
    if (now_seconds() < next_note) return;
    next_note = now_seconds() + 5;
    log::note(text("down to {}, with {} left", recording::count_calls(best.calls).summary(),
                   duration_text(std::max(deadline - now_seconds(), 1.0))));
  });
  if (!reducer.confirm(examination.anomalies.front().call, failure.revealing_read))
    return unreduced(first, "the failure did not show again, or the checks could not clear the calls");
  const bool finished = reducer.run();
  const Recording small = as_reduced(reducer.best(), first, device);
  const Examination last = examine(small, settings, consent);
  const bool is_confirmed = !os::interrupted() && !last.anomalies.empty();
  Result result = is_confirmed ? to_result(last, settings, "reduce") : first;
  if (!is_confirmed && result.replay)
    result.replay->summary += " The findings and the table of runs are those of the recording before it was reduced.";
  describe_calls(small, reduction.folder, result);
  result.notes.push_back(
      text("Reduced from {} to {}, in {}. That folder holds what is left of your source and your data.",
           recording::count_calls(original.calls).summary(), recording::count_calls(small.calls).summary(),
           os::typed_path(reduction.folder)));
  if (!finished)
    result.notes.push_back(text("It may get smaller with more time. To go on, run: cldiag reduce {} smaller",
                                os::typed_path(reduction.folder)));
  return result;
}

}  // namespace

Result reduce_recording(const Recording& recording, const Reduction& reduction, Consent& consent) {
  // It has no other commands to lose.
  if (recording.is_capture) return reduce(recording::captured_launch(recording), reduction, consent);
  const double began = now_seconds();
  const Settings& settings = reduction.settings;
  Examination examination = examine(recording, settings, consent);
  std::vector<Anomaly>& anomalies = examination.anomalies;
  // A legal difference is nothing to hand to a vendor, but a defect behind it is.
  move_to_front(anomalies, [](const Anomaly& one) {
    return one.result.findings.front().cause != Cause::kernel_unportable_arithmetic;
  });
  const Result first = to_result(examination, settings, "reduce");
  if (os::interrupted() || anomalies.empty())
    return unreduced(first, os::interrupted()     ? "it was interrupted"
                            : examination.has_run ? "it does not fail here"
                                                  : "it did not run where it had failed");
  Anomaly& anomaly = anomalies.front();
  const double left = std::max(reduction.budget - (now_seconds() - began), reduction.budget / 2);
  Result result;
  if (anomaly.sequence) {
    result = reduce_sequence(recording, examination, *anomaly.sequence, reduction, now_seconds() + left, consent);
  } else {
    const auto device = std::ranges::find(settings.devices, first.device, &Device::id);
    if (!anomaly.launch && anomaly.call != 0 && device != settings.devices.end())
      anomaly.launch = Examiner(recording, settings, consent)
                           .play({.device = *device, .mode = RunMode::stepwise, .until = anomaly.call})
                           .capture_of(anomaly.call);
    if (!anomaly.launch) return unreduced(first, "its first finding is about no single launch");
    result = reduce(*anomaly.launch, {settings, left, reduction.folder}, consent);
    if (result.capture.empty())
      return unreduced(first, "the launch does not fail alone, or its difference may be legal");
    const Place& place = first.findings.front().place;
    if (place.launch)
      result.notes.push_back(text("It comes from launch {} of the recording, which has {}.", *place.launch,
                                  recording::count_calls(recording.calls).summary()));
  }
  result.seconds = now_seconds() - began;
  return result;
}

}  // namespace cldiag::replay
