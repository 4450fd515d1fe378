#include "case.hpp"

#include <algorithm>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag::diagnose {
namespace {

bool has_code(const CallError& error, std::initializer_list<int> codes) {
  return error.code && is_among(*error.code, codes);
}

}  // namespace

CallKind kind_of(std::string_view call) {
  if (call.empty()) return CallKind::unknown;
  if (call == "clEnqueueNDRangeKernel" || call == "clEnqueueTask") return CallKind::launch;
  if (call.starts_with("clCreate") || call == "clSVMAlloc") return CallKind::create;
  for (const std::string_view start : {"clFinish", "clFlush", "clWaitForEvents", "clGetEvent", "clEnqueue"}) {
    if (call.starts_with(start)) return CallKind::wait;
  }
  return CallKind::other;
}

std::string quote(const LogSign& sign) { return text("Logged ({}): {}", sign.meaning, sign.line); }

Case::Case(const Evidence& given) : evidence(given) {
  for (const Lines* lines : {&given.kernel_log, &given.output, &given.callbacks}) append(signs_, read_signs(*lines));
  // A line in the same minute does not make a run that went well a bad one.
  if (given.control == Control::passed && !given.failed()) {
    std::erase_if(signs_, [](const LogSign& found) { return found.sign != Sign::hardware; });
  }
}

std::vector<const Fact*> Case::facts(FactKind kind) const {
  std::vector<const Fact*> found;
  for (const Fact& fact : evidence.facts) {
    if (fact.kind == kind && evidence.control != Control::failed) found.push_back(&fact);
  }
  return found;
}

const LogSign* Case::sign(Sign kind) const {
  const auto found = std::find_if(signs_.begin(), signs_.end(), [&](const LogSign& one) { return one.sign == kind; });
  return found == signs_.end() ? nullptr : &*found;
}

bool Case::any_sign(std::initializer_list<Sign> kinds) const {
  return std::any_of(kinds.begin(), kinds.end(), [&](Sign kind) { return sign(kind) != nullptr; });
}

bool Case::first_code_is(std::initializer_list<int> codes) const {
  return !evidence.errors.empty() && has_code(evidence.errors.front(), codes);
}

bool Case::later_code_is(std::initializer_list<int> codes) const {
  return evidence.errors.size() > 1 && std::any_of(evidence.errors.begin() + 1, evidence.errors.end(),
                                                   [&](const CallError& error) { return has_code(error, codes); });
}

CallKind Case::first_call() const {
  return evidence.errors.empty() ? CallKind::unknown : kind_of(evidence.errors.front().call);
}

bool Case::trouble() const {
  return evidence.failed() ||
         std::any_of(signs_.begin(), signs_.end(), [](const LogSign& one) { return one.sign != Sign::heap_damage; });
}

bool Case::correct_code() const {
  const auto allowed = [](const Fact& fact) {
    return fact.kind == FactKind::long_launch || fact.kind == FactKind::backlog ||
           fact.kind == FactKind::leaked_objects || fact.kind == FactKind::memory_pressure;
  };
  return evidence.otherwise_correct &&
         (evidence.control == Control::failed || std::all_of(evidence.facts.begin(), evidence.facts.end(), allowed));
}

bool Case::refused_in_its_turn() const {
  const std::string_view message = evidence.callbacks.empty() ? "" : std::string_view(evidence.callbacks.front());
  return first_code_is({CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}) && message.starts_with("CL_INVALID_") &&
         !message.starts_with("CL_INVALID_COMMAND_QUEUE");
}

bool Case::late_error() const {
  if (refused_in_its_turn()) return false;
  if (context_alive() || evidence.launch_pending == Answer::no || has_fact(FactKind::invalid_queue)) return false;
  if (first_code_is({code::nvidia_fault, code::intel_hang})) return true;
  if (!first_code_is({CL_INVALID_COMMAND_QUEUE, CL_OUT_OF_RESOURCES, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}))
    return false;
  const bool innocent_call = first_call() == CallKind::wait || first_call() == CallKind::unknown;
  return innocent_call || context_dead() || memory_fault_logged() || later_code_is({code::nvidia_fault}) ||
         (first_code_is({CL_OUT_OF_RESOURCES}) ? later_code_is({CL_INVALID_COMMAND_QUEUE})
                                               : first_call() == CallKind::launch);
}

bool Case::refused_launch() const {
  if (first_code_is({CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE})) return true;
  return first_call() == CallKind::launch && first_code_is({CL_OUT_OF_RESOURCES}) && !late_error() && !context_dead();
}

bool Case::like_kernel_fault() const {
  return late_error() || memory_fault_logged() || (evidence.errors.empty() && evidence.failed()) ||
         (evidence.cpu_device && evidence.failed() && !refused_launch());
}

std::pair<Answer, std::string> Case::judge_watchdog() const {
  const Watchdog& watchdog = evidence.watchdog;
  const std::optional<double> took = evidence.seconds_to_failure;
  const std::string after = took ? text("the launch failed after {}", duration_text(*took)) : "";
  if (memory_fault_logged()) return {Answer::no, "the driver logged a memory fault"};
  const bool too_soon = took && watchdog.seconds && *took < 0.8 * *watchdog.seconds;
  // Windows recovers from a GPU's fault with the same reset, and logs the same event.
  if (const LogSign* logged = sign(Sign::timeout); logged != nullptr && !(logged->windows && too_soon))
    return {Answer::yes, quote(*logged)};
  if (!trouble()) return {Answer::no, "no launch was ended"};
  if (evidence.crash && evidence.crash->in == Code::host && evidence.errors.empty())
    return {Answer::no, "the crash was in host code"};
  if (refused_launch()) return {Answer::no, "the launch was refused before it ran"};
  if (evidence.launch_pending == Answer::no) return {Answer::no, "no kernel was running"};
  if (watchdog.present == Answer::no)
    return {Answer::no, took ? "this device has none, and " + after : "this device has none"};
  if (took && watchdog.seconds) {
    const std::string limit = duration_text(*watchdog.seconds);
    if (too_soon) return {Answer::no, text("{}, sooner than the limit of {}", after, limit)};
    // The reset itself takes seconds, and the program hears of it only afterwards.
    if (*took < 2 * *watchdog.seconds + 5) return {Answer::yes, text("The limit is {}, and {}.", limit, after)};
  }
  if (took && *took < shortest_watchdog) return {Answer::no, after + ", sooner than any known watchdog acts"};
  return {Answer::unknown, took ? text("It fits the timing: {}.", after) : "How long the launch ran is not known."};
}

Answer Case::watchdog_fired() const { return judge_watchdog().first; }
std::string Case::watchdog_reason() const { return judge_watchdog().second; }

}  // namespace cldiag::diagnose
