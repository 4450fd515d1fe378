#include "watch/ending.hpp"

#include "watch/compiling.hpp"
#include "watch/crash.hpp"
#include "watch/describe/describe.hpp"
#include "watch/describe/stacks.hpp"
#include "watch/launches.hpp"

namespace cldiag {
namespace {

using Blocker = protocol::WaitStalled::Blocker;

void read_hang(const protocol::Slot& slot, const protocol::Event& stall, const Ending& ending, Evidence& evidence) {
  const describe::Context context{stall, slot.counters, true};
  evidence.hang = Hang{std::string(context.call()), ending.stalled_for.value_or(0), context.site()};
  const Blocker blocker = std::get<protocol::WaitStalled>(stall.body).blocker;
  const protocol::Stack sample = slot.sample.stack();
  if (compiles(stall.function) || (blocker == Blocker::unknown && is_in_compiler(sample))) {
    evidence.hang->backtrace = all_frames(sample);
  } else if (blocker != Blocker::unknown) {
    evidence.facts.push_back(
        {blocker == Blocker::user_event ? FactKind::unset_user_event : FactKind::unflushed_dependency,
         {describe_stall(stall, slot)},
         context.place(),
         std::get<protocol::WaitStalled>(stall.body).may_be_lifted});
    if (evidence.facts.back().doubtful)
      evidence.facts.back().details.emplace_back(
          "The program may yet do that. If a callback or another thread is meant to, look at what that waits for.");
  } else if (!slot.launches.pending().empty()) {
    evidence.facts.push_back(
        {FactKind::running_kernel, {describe_stall(stall, slot)}, evidence.suspect, !ending.saw_standstill});
    if (std::get<protocol::WaitStalled>(stall.body).runs_host_code)
      evidence.facts.back().details.emplace_back(
          "The program also has a native kernel or an event's callback. If that does not return, the launch may not "
          "have begun.");
  }
}

/// The last call before a program's clean-up, if the driver refused it.
std::optional<protocol::LoggedCall> final_refusal(const std::vector<protocol::LoggedCall>& calls) {
  const auto last = std::find_if(calls.rbegin(), calls.rend(), [](const protocol::LoggedCall& call) {
    return kind_of(call.function) != protocol::CallKind::release;
  });
  return last != calls.rend() && last->code != 0 ? std::optional(*last) : std::nullopt;
}

void read_giving_up(const std::vector<protocol::LoggedCall>& calls, Experiment& experiment) {
  const std::optional<protocol::LoggedCall> last = final_refusal(calls);
  for (const CallError& refused : experiment.refused) {
    const bool is_last = last && refused.call == name_of(last->function) && refused.code == last->code;
    // Queries are not among the calls, so a program that made no others stopped at its search for a device.
    const bool found_no_device = calls.empty() && refused.call == name_of(protocol::Function::clGetDeviceIDs);
    if (experiment.evidence.errors.empty() && (is_last || found_no_device))
      experiment.evidence.errors.push_back(refused);
  }
}

}  // namespace

std::vector<CallRecord> call_records(const std::vector<protocol::LoggedCall>& calls) {
  std::vector<CallRecord> records;
  records.reserve(calls.size());
  for (const protocol::LoggedCall& call : calls)
    records.push_back(
        {std::string(name_of(call.function)), call.returned ? std::optional(call.code) : std::nullopt, call.repeats});
  return records;
}

bool ends_with_refused(protocol::Function function, const protocol::Slot& slot) {
  const std::optional<protocol::LoggedCall> last = final_refusal(slot.calls.last_calls());
  return last && last->function == function;
}

void read_ending(const protocol::Slot& slot, const EventLog& log, const Ending& ending, Experiment& experiment) {
  Evidence& evidence = experiment.evidence;
  const std::vector<protocol::LoggedCall> calls = slot.calls.last_calls();
  if (ending.stalled_for && log.latest_stall()) return read_hang(slot, *log.latest_stall(), ending, evidence);
  read_crash(slot, ending.exit, evidence);
  if (ending.interrupted && !calls.empty()) {
    experiment.notes.push_back(
        calls.back().returned
            ? text("When it was interrupted, the program was in its own code. Its last OpenCL call was {}.",
                   name_of(calls.back().function))
            : text("When it was interrupted, the program was in {}.", name_of(calls.back().function)));
  } else if (evidence.crash || (ending.exit && ending.exit->status != 0)) {
    read_giving_up(calls, experiment);
  }
}

}  // namespace cldiag
