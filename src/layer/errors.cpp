#include "errors.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/names.hpp"
#include "growth.hpp"
#include "journal.hpp"

namespace cldiag::layer {
namespace {

bool is_failure(const Call& call, cl_int result) {
  if (result == code::nvidia_fault || result == code::intel_hang || result == code::platform_not_found) return true;
  if (call.kind < Kind::flush) return false;
  if (result == code::failed_event_in_wait_list) return !state().user_event_failed;
  return result == code::invalid_queue || result == code::out_of_resources || result == code::allocation_failure ||
         result == code::out_of_host_memory || (call.kind == Kind::wait && call.queue);
}

}  // namespace

void record_error(Call& call, cl_int code) {
  State& s = state();
  const bool failure = is_failure(call, code) && call.fact_id.empty();
  if (failure && !call.misused && code != code::allocation_failure) s.dead = true;
  if (s.forked && call.kind != Kind::query && first_time(text("{} ", name_of(Act::forked))) &&
      (failure || call.kind == Kind::create)) {
    report_fact({Act::forked,
                 {text("{} failed in a forked child, whose parent had already used OpenCL.", call.name)},
                 {.site = call.where()}});
  }
  // Memory may have run out because of a leak that is still too short to tell by itself.
  if (code == code::allocation_failure || code == code::out_of_host_memory) report_leak(Type::buffer, 8);
  if (!first_time(text("error {} {}", call.name, code))) return;

  if (failure && first_time("failure")) {
    // The launches in flight at the first failure are the suspects, so the ring stays as it is from here on.
    journal({"first-error", text("{}", s.slot->launches), now_seconds(),
             text("{}", call.began > 0 ? now_seconds() - call.began : 0)});
    journal({"submissions", "", static_cast<double>(s.slot->record.submissions.load())});
    for (const CallRecord& last : s.slot->record.last_calls())
      journal({"last-call", last.call, static_cast<double>(last.repeats), last.code ? text("{}", *last.code) : ""});
  }
  const char* topic = failure || call.misused ? "error" : call.kind == Kind::query ? "query" : "refused";
  journal({topic, call.name, static_cast<double>(code), call.kind == Kind::query && !failure ? "" : call.where()});
  if (!call.why.empty()) journal({"why", topic, 0, call.why});
  if (!call.fact_id.empty()) journal({"error-id", "", 0, call.fact_id});
}

}  // namespace cldiag::layer
