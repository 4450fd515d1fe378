// Work and objects that pile up, and waits that cannot end.
#include "../rule.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag::diagnose {
namespace {

/// Growth explains a failure that looks like exhaustion. It does not explain a dead context or a refused launch
/// that something else accounts for.
Claims growth(const Case& c, FactKind kind) {
  const bool exhausted =
      c.first_code_is({CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY}) ||
      (c.first_code_is({CL_OUT_OF_RESOURCES}) && !c.late_error() && !c.has_fact(FactKind::group_too_large));
  Claims claims = from_facts(c, kind, exhausted);
  const std::optional<Growth>& grown = c.evidence.growth;
  if (!claims.empty() && grown && grown->items > 0 && grown->bytes > 0) {
    claims.front().evidence.push_back(text("Host memory grew by {}, {} for each of {}.", bytes_text(grown->bytes),
                                           bytes_text(grown->bytes / grown->items),
                                           counted(grown->items, "launch", "launches")));
  }
  return claims;
}

std::string waits_checked(const Case& c, const char* reason) {
  return c.evidence.handles_checked || c.evidence.otherwise_correct ? reason : "";
}

}  // namespace

Rules queue_rules() {
  return {
      {Cause::object_leak,
       Owner::program,
       "a leak",
       "Objects are created again and again, and not released.",
       [](const Case& c) { return growth(c, FactKind::leaked_objects); },
       [](const Case& c) { return waits_checked(c, "live objects do not grow"); },
       [](const Case&) {
         return Lines{"Release every object when done with it. Pass NULL for an event that you do not need."};
       },
       {Cause::queue_backlog, Cause::driver_defect}},
      {Cause::queue_backlog,
       Owner::program,
       "a backlog",
       "Unfinished commands pile up.",
       [](const Case& c) { return growth(c, FactKind::backlog); },
       [](const Case& c) { return waits_checked(c, "the queue was waited for all along"); },
       [](const Case&) {
         return Lines{
             "Wait for the queue every thousand launches or so, with clFinish or on an earlier launch's event."};
       },
       {Cause::object_leak, Cause::driver_defect}},
      {Cause::blocked_on_user_event,
       Owner::program,
       "an unset user event",
       "A wait depends on a user event that is not set.",
       [](const Case& c) { return from_facts(c, FactKind::unset_user_event, true); },
       [](const Case& c) { return waits_checked(c, "the wait depends on no unset user event"); },
       [](const Case&) {
         return Lines{
             "Call clSetUserEventStatus on every path, error paths too, before waiting or from another thread."};
       },
       {Cause::kernel_hang, Cause::unflushed_dependency}},
      {Cause::unflushed_dependency,
       Owner::program,
       "a missing flush",
       "A wait depends on a command that was never flushed.",
       [](const Case& c) { return from_facts(c, FactKind::unflushed_dependency, true); },
       [](const Case& c) { return waits_checked(c, "the wait depends on no unflushed queue"); },
       [](const Case&) { return Lines{"Call clFlush on a queue before another queue waits for one of its events."}; },
       {Cause::kernel_hang, Cause::blocked_on_user_event}},
  };
}

}  // namespace cldiag::diagnose
