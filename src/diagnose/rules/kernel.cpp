// What a kernel does wrong while it runs.
#include <algorithm>

#include "../rule.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"

namespace cldiag::diagnose {
namespace {

/// A stray access in a launch that ran into the watchdog is not why the launch ended.
bool access_fits(const Case& c) { return c.like_kernel_fault() && c.watchdog_fired() != Answer::yes; }

/// No kernel in flight can have made a bad access, or the crash is no evidence of one.
bool cleared(const Case& c) {
  return c.correct_code() || c.evidence.accesses_checked || c.failed_before_running() ||
         c.has_fact(FactKind::unfinished_at_exit);
}

bool crashed_in_kernel(const Case& c) { return c.evidence.crash && c.evidence.crash->in == Code::kernel; }

bool crashed_at_null(const Case& c) {
  return crashed_in_kernel(c) && !cleared(c) && c.evidence.crash->address.value_or(null_page_end) < null_page_end;
}

/// On a CPU a kernel runs inside the process, so its fault is the process's crash.
bool cpu_crash_with_kernel(const Case& c) {
  const std::optional<Crash>& crash = c.evidence.crash;
  if (!crash || !c.evidence.cpu_device || c.evidence.launch_pending == Answer::no || crash->in == Code::host)
    return false;
  return crash->signal == "SIGSEGV" || crash->signal == "SIGBUS" || contains(crash->signal, "ACCESS_VIOLATION") ||
         c.sign(Sign::heap_damage) != nullptr;
}

/// The symptoms fit a fault in a kernel, and nothing states its kind.
bool unnamed_fault(const Case& c) {
  if (cleared(c) || c.overruled() || c.memory_fault_logged() || c.watchdog_fired() == Answer::yes) return false;
  return crashed_in_kernel(c) || c.sign(Sign::engine_fault) != nullptr || cpu_crash_with_kernel(c) ||
         (c.late_error() && c.sign(Sign::device_out_of_memory) == nullptr);
}

bool logged(const Case& c, Sign sign) { return c.sign(sign) != nullptr && !cleared(c) && !c.overruled(); }

std::string unnamed_fault_text(const Case& c) {
  if (crashed_in_kernel(c)) return "The crash was in a kernel's code.";
  return c.evidence.crash ? "The process crashed while a launch was in flight."
                          : "Drivers report a fault in a kernel in this way, from a later call.";
}

std::string other_candidates(const Case& c) {
  Lines candidates{"a misaligned access", "a barrier that only some work-items reach",
                   "an index that was never initialised"};
  if (!c.evidence.handles_checked) candidates.emplace_back("a NULL buffer");
  if (!c.evidence.handles_checked || c.has_fact(FactKind::shared_argument))
    candidates.emplace_back("shared virtual memory that was freed too early");
  if (c.evidence.crash && !crashed_in_kernel(c))
    candidates.emplace_back("a host array that is too small for its transfer");
  append(candidates, {"private arrays that do not fit the stack", "a defect in the driver"});
  return text("The other candidates are {}.", listed(candidates));
}

/// Adds what points to one buffer, and returns whether that is more than a hint.
bool add_suspect_buffers(const Case& c, Claim& claim) {
  bool telling = false;
  for (const FactKind kind : {FactKind::small_buffer, FactKind::fault_near_buffer}) {
    for (const Fact* fact : c.facts(kind)) {
      append(claim.evidence, fact->details);
      if (claim.fact == nullptr || (!telling && !fact->doubtful)) claim.fact = fact;
      telling = telling || !fact->doubtful;
    }
  }
  return telling;
}

Claims out_of_bounds(const Case& c) {
  const bool other_kind = c.any_sign({Sign::misaligned, Sign::null_address}) || crashed_at_null(c);
  Claims claims = from_facts(c, FactKind::out_of_bounds, access_fits(c) && !other_kind);
  if (other_kind || (!claims.empty() && claims.front().explains)) return claims;
  const bool page_fault = logged(c, Sign::bad_address);
  const bool faulted = page_fault || unnamed_fault(c);
  if (!faulted && (!logged(c, Sign::device_hang) || c.watchdog_fired() == Answer::yes)) return claims;
  Claim claim{.evidence = {page_fault ? "The device touched an address that belongs to no buffer."
                           : faulted  ? unnamed_fault_text(c)
                                      : "The GPU hung, and an access outside a buffer can cause that."},
              .guess = true};
  const bool telling = add_suspect_buffers(c, claim);
  if ((faulted && telling) || (page_fault && !c.has_fact(FactKind::shared_argument))) {
    claim.confidence = Confidence::likely;
  } else {
    claim.evidence.front() +=
        " Nothing shows what the fault was, so an overrun is only a guess: it is the most common one.";
    claim.evidence.push_back(other_candidates(c));
  }
  claims.push_back(claim);
  return claims;
}

Claims private_memory(const Case& c) { return from_facts(c, FactKind::private_too_large, true); }

Claims misaligned(const Case& c) {
  if (c.has_fact(FactKind::misaligned)) return from_facts(c, FactKind::misaligned, access_fits(c));
  if (logged(c, Sign::misaligned)) return suspect(Confidence::likely, "The device named the fault.");
  if (unnamed_fault(c) && !crashed_at_null(c))
    return suspect(Confidence::possible, "A misaligned access gives the same symptoms as an overrun.");
  return {};
}

Claims null_pointer(const Case& c) {
  if (c.has_fact(FactKind::null_buffer)) return from_facts(c, FactKind::null_buffer, access_fits(c));
  const bool at_null = logged(c, Sign::null_address) || crashed_at_null(c);
  const bool elsewhere = crashed_in_kernel(c) && c.evidence.crash->address > null_reach;
  if (!at_null && (!unnamed_fault(c) || elsewhere)) return {};
  if (const std::vector<const Fact*> given = c.facts(FactKind::null_argument); !given.empty()) {
    return {{at_null ? Confidence::certain : Confidence::likely, given.front()->details, given.front(), true, false,
             !at_null}};
  }
  if (at_null) return suspect(Confidence::likely, "The faulting address is at or just above 0.");
  if (c.evidence.handles_checked) return {};
  return suspect(Confidence::possible, "A NULL buffer gives the same symptoms as an overrun.");
}

Claims hang(const Case& c) {
  if (const std::vector<const Fact*> running = c.facts(FactKind::running_kernel); !running.empty()) {
    Claim claim{Confidence::likely, running.front()->details, running.front()};
    if (!running.front()->doubtful) return {claim};
    claim.confidence = Confidence::possible;
    claim.evidence.emplace_back(
        "The wait was cut short, so the driver may only have been compiling, or working through "
        "the launches. With --timeout, cldiag tells those from a hang.");
    return {claim};
  }
  if (c.evidence.otherwise_correct || c.evidence.handles_checked || !c.evidence.hang ||
      c.evidence.launch_pending == Answer::no)
    return {};
  return suspect(Confidence::possible, "A launch was accepted and has not ended, with no error.");
}

std::string no_kernel_fault(const Case& c) {
  if (c.correct_code()) return "the kernel is cldiag's own, and stays inside its buffers";
  if (c.failed_before_running()) return "the driver failed before the kernel ran";
  if (c.refused_launch())
    return c.context_alive() ? "the launch was refused before it ran, and the queue still works"
                             : "the launch was refused before it ran";
  if (c.evidence.launch_pending == Answer::no && c.trouble()) return "no kernel was running";
  if (c.evidence.crash && c.evidence.crash->in == Code::host) return "the crash was in host code";
  if (c.evidence.accesses_checked) return "--bounds checked the launches in flight, and suppresses a bad access";
  if (c.evidence.otherwise_correct && !c.has_fact(FactKind::out_of_bounds))
    return "the kernel's indexes are known to be in range";
  if (c.sign(Sign::misaligned) != nullptr) return "the device named another fault";
  return "";
}

/// `fix` is left out where the cause is only a guess.
Lines after_fault(const Case& c, std::initializer_list<FactKind> kinds, std::string fix) {
  Lines advice;
  const auto seen = [&](FactKind kind) { return c.has_fact(kind); };
  const bool line_known = std::any_of(c.evidence.facts.begin(), c.evidence.facts.end(),
                                      [](const Fact& fact) { return fact.place.line && !fact.doubtful; });
  const bool named = c.memory_fault_logged() && !c.has_fact(FactKind::shared_argument);
  if (std::any_of(kinds.begin(), kinds.end(), seen) || named || crashed_at_null(c)) advice.push_back(std::move(fix));
  if (!line_known && !c.evidence.with_all_checks) advice.push_back(check_kernels_advice());
  if (advice.empty())
    advice.emplace_back(
        "A kernel in flight was not fully checked. Remove the reason that is listed below and run again, or run the "
        "program under Oclgrind.");
  if (c.evidence.recovery == Recovery::new_process)
    advice.emplace_back("Once it has happened, a new context will not help on this driver; only a new process does.");
  if (c.late_error() && !c.evidence.kernel_log_read && !c.evidence.cpu_device && !c.memory_fault_logged()) {
    advice.emplace_back(c.evidence.on_windows
                            ? "See whether Event Viewer's System log has event 4101 at that time. After a launch of "
                              "seconds, that is the watchdog."
                            : "The kernel log tells the kinds of fault apart: sudo dmesg | cldiag explain -");
  }
  return advice;
}

Claims failed_assertion(const Case& c) {
  const auto is_handler = [](const std::string& frame) { return contains(frame, "__devicelib_assert_fail"); };
  if (!c.evidence.crash || std::ranges::none_of(c.evidence.crash->backtrace, is_handler)) return {};
  return suspect(Confidence::certain,
                 "A kernel called the driver's function for a failed assertion, which ended the process.");
}

}  // namespace

Rules kernel_rules() {
  const std::vector<Cause> usual{Cause::watchdog_timeout, Cause::invalid_queue_handle, Cause::device_memory_exhausted,
                                 Cause::driver_defect};
  return {
      {Cause::kernel_out_of_bounds, Owner::program, "an overrun",
       "A kernel read or wrote outside its buffer, array, image or block of shared virtual memory.", out_of_bounds,
       no_kernel_fault,
       [](const Case& c) {
         return after_fault(c, {FactKind::out_of_bounds, FactKind::fault_near_buffer},
                            "Fix the index or the buffer's size. Padding the buffer, or recreating the context now and "
                            "then, only hides the fault.");
       },
       usual},
      {Cause::kernel_misaligned_access, Owner::program, "a misaligned access",
       "An access was not aligned for its type.", misaligned, never_excluded,
       [](const Case& c) {
         return after_fault(c, {FactKind::misaligned},
                            "Look for a pointer cast to a wider or vector type, and use vloadN and vstoreN there.");
       },
       usual},
      {Cause::kernel_null_pointer, Owner::program, "a NULL buffer", "A kernel used a NULL buffer or pointer.",
       null_pointer, never_excluded,
       [](const Case& c) {
         return after_fault(c, {FactKind::null_buffer, FactKind::null_argument},
                            "Check that every buffer argument was created, and that its clCreateBuffer succeeded.");
       },
       usual},
      {Cause::kernel_assertion_failed,
       Owner::program,
       "a failed assertion",
       "An assertion in a kernel failed.",
       failed_assertion,
       never_excluded,
       [](const Case&) {
         return Lines{
             "The driver has printed the assertion, its line and the work-item. Find out why it is false there."};
       },
       {}},
      {Cause::private_memory_exceeded,
       Owner::program,
       "too much private memory",
       "A kernel's private arrays or calls do not fit its stack.",
       private_memory,
       never_excluded,
       [](const Case&) {
         return Lines{
             "Move the large private arrays to global memory, or make them smaller. On a CPU device, a smaller "
             "work-group also helps."};
       },
       {Cause::watchdog_timeout, Cause::invalid_queue_handle}},
      {Cause::kernel_hang,
       Owner::program,
       "an endless kernel",
       "A kernel started and does not end, and no watchdog ends it.",
       hang,
       [](const Case& c) -> std::string {
         return c.evidence.launch_pending == Answer::no || (c.evidence.handles_checked && !c.evidence.hang)
                    ? "no kernel is running"
                    : "";
       },
       [](const Case& c) {
         Lines advice{
             "Look for a loop that never ends, or a barrier that only some work-items reach. A kernel that is merely "
             "slow looks the same."};
         if (!c.evidence.with_all_checks) advice.push_back(check_kernels_advice());
         return advice;
       },
       {Cause::blocked_on_user_event, Cause::unflushed_dependency, Cause::watchdog_timeout}},
  };
}

}  // namespace cldiag::diagnose
