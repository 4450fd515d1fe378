// Work that is too long or too large for the device.
#include "../rule.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag::diagnose {
namespace {

Claims watchdog(const Case& c) {
  if (c.overruled()) return {};
  const Answer fired = c.watchdog_fired();
  const bool logged = c.any_sign({Sign::timeout, Sign::device_hang});
  if (!logged && !c.late_error()) return {};
  if (const std::vector<const Fact*> planned = c.facts(FactKind::long_launch); !planned.empty()) {
    // Shorter launches of the same kernel passed, which outweighs a driver's word that it has no limit.
    const bool long_enough =
        c.evidence.seconds_to_failure > shortest_watchdog && !c.evidence.watchdog.seconds && !c.memory_fault_logged();
    if (fired == Answer::no && !long_enough) return {};
    Lines evidence = planned.back()->details;
    if (fired != Answer::no) evidence.push_back(c.watchdog_reason());
    const bool confirmed =
        fired == Answer::yes || (fired == Answer::unknown && (logged || c.evidence.watchdog.present == Answer::yes));
    return {{confirmed ? Confidence::certain : Confidence::likely, evidence, planned.back()}};
  }
  // cldiag's other kernels take milliseconds: if one runs into the watchdog, the device was stuck.
  if (fired == Answer::no || c.correct_code()) return {};
  // Faults come at once as a rule, so a launch that ran for long under a watchdog points to the watchdog first.
  const bool ran_long = c.evidence.seconds_to_failure && c.evidence.watchdog.present == Answer::yes;
  return {{fired == Answer::yes ? Confidence::likely : Confidence::possible,
           {c.watchdog_reason()},
           nullptr,
           true,
           ran_long}};
}

/// A bare -5, with nothing to say which call gave it, may have come from a launch.
bool maybe_refused(const Case& c) {
  return c.first_call() == CallKind::unknown && c.evidence.errors.size() == 1 &&
         c.first_code_is({CL_OUT_OF_RESOURCES}) && c.evidence.kernel_log.empty();
}

Claims work_group(const Case& c) {
  if (c.has_fact(FactKind::group_too_large))
    return from_facts(c, FactKind::group_too_large,
                      c.refused_launch() || c.evidence.otherwise_correct || c.evidence.errors.empty());
  if ((!c.refused_launch() && !maybe_refused(c)) || c.correct_code()) return {};
  if (!c.first_code_is({CL_OUT_OF_RESOURCES})) {
    return suspect(Confidence::likely,
                   "The group is beyond a limit of the device or the kernel, or does not divide the range.");
  }
  return suspect(c.context_alive() ? Confidence::likely : Confidence::possible,
                 "A launch is refused in this way when its group needs more registers than the device has.");
}

Claims local_memory(const Case& c) {
  if (c.has_fact(FactKind::local_too_large)) return from_facts(c, FactKind::local_too_large, true);
  if (c.correct_code()) return {};
  if (c.sign(Sign::local_memory) != nullptr)
    return suspect(Confidence::likely, "The driver's own check of the local memory size failed.");
  if ((!c.refused_launch() && !maybe_refused(c)) || !c.first_code_is({CL_OUT_OF_RESOURCES}) ||
      c.evidence.handles_checked)
    return {};
  return suspect(Confidence::possible, "A launch is refused in this way when it needs too much local memory.");
}

Claims device_memory(const Case& c) {
  const bool reported =
      c.first_code_is({CL_MEM_OBJECT_ALLOCATION_FAILURE}) || c.sign(Sign::device_out_of_memory) != nullptr;
  const bool fits = reported || c.first_code_is({CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY});
  if (c.has_fact(FactKind::memory_pressure)) {
    // Allocating much is no fault as long as it works.
    return c.trouble() || c.evidence.handles_checked ? from_facts(c, FactKind::memory_pressure, fits) : Claims{};
  }
  if (reported)
    return suspect(Confidence::likely, "Drivers allocate a buffer when it is first used, and this allocation failed.");
  const bool intel = c.evidence.vendor == Vendor::intel && !c.evidence.otherwise_correct &&
                     !c.any_sign({Sign::device_hang, Sign::timeout, Sign::bad_address});
  if (c.first_code_is({CL_OUT_OF_RESOURCES}) && !c.correct_code() && !c.late_error() &&
      c.first_call() == CallKind::create) {
    return suspect(Confidence::possible, "The driver could not create an object.");
  }
  if ((intel || maybe_refused(c)) && c.first_code_is({CL_OUT_OF_RESOURCES}))
    return suspect(Confidence::possible, "Intel's driver gives -5 for exhausted memory as well.");
  return {};
}

Claims host_memory(const Case& c) {
  if (c.sign(Sign::host_out_of_memory) != nullptr) {
    const bool killed = c.evidence.crash && c.evidence.crash->signal == "SIGKILL";
    // A program that went on to report another error was not the one that was killed.
    if (!killed && !c.evidence.errors.empty() && !c.first_code_is({CL_OUT_OF_HOST_MEMORY})) return {};
    return suspect(killed ? Confidence::certain : Confidence::likely,
                   "The system killed a process because memory ran out.");
  }
  // Drivers also give -6 for failures that they have no code for.
  if (!c.first_code_is({CL_OUT_OF_HOST_MEMORY}) || c.correct_code()) return {};
  return suspect(Confidence::possible, "That is what the error code means, but drivers use it for other failures too.");
}

std::string launch_accepted(const Case& c) {
  return c.evidence.launch_pending == Answer::yes && c.first_call() != CallKind::launch ? "the launch was accepted"
                                                                                        : "";
}

}  // namespace

Rules limit_rules() {
  return {
      {Cause::watchdog_timeout,
       Owner::system,
       "the watchdog",
       "The system ended a launch for running too long.",
       watchdog,
       [](const Case& c) {
         // Nobody suspects a watchdog where nothing failed, or on a CPU.
         return c.watchdog_fired() == Answer::no && c.trouble() && !c.evidence.cpu_device ? c.watchdog_reason() : "";
       },
       [](const Case& c) {
         const std::optional<double> limit =
             c.evidence.watchdog.seconds ? c.evidence.watchdog.seconds : c.evidence.seconds_to_failure;
         Lines advice{
             text("Split the work into launches that each take well under {}, or use a GPU that drives no display.",
                  limit >= shortest_watchdog ? duration_text(*limit) : "the limit")};
         if (c.evidence.on_windows)
           advice.emplace_back(
               "The limit is the registry value TdrDelay, 2 s by default. Microsoft advises users not to change it.");
         if (!c.has_fact(FactKind::long_launch))
           advice.emplace_back(
               "A watchdog acts after the same time whatever the load. To measure it: cldiag run long-kernel");
         return advice;
       },
       {Cause::kernel_out_of_bounds, Cause::invalid_queue_handle, Cause::hardware_fault}},
      {Cause::launch_too_long,
       Owner::program,
       "too long a launch",
       "A launch took longer than --launch-limit.",
       [](const Case& c) { return from_facts(c, FactKind::above_launch_limit, false); },
       never_excluded,
       [](const Case&) {
         return Lines{"If this kernel never runs on a device with a watchdog, accept this with --suppress."};
       },
       {}},
      {Cause::work_group_too_large,
       Owner::program,
       "too large a group",
       "The launch was refused for its group size or registers.",
       work_group,
       launch_accepted,
       [](const Case&) {
         return Lines{
             "Keep the group within CL_KERNEL_WORK_GROUP_SIZE and make it divide the range, or pass NULL and let the "
             "driver choose.",
             "Check what clEnqueueNDRangeKernel returns: a refused launch does not run."};
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout, Cause::device_memory_exhausted, Cause::driver_defect}},
      {Cause::local_memory_exceeded,
       Owner::program,
       "too much local memory",
       "The launch needs more local memory than the device has.",
       local_memory,
       launch_accepted,
       [](const Case&) {
         return Lines{"Keep the kernel's local arrays and local arguments together within CL_DEVICE_LOCAL_MEM_SIZE."};
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout, Cause::device_memory_exhausted, Cause::driver_defect}},
      {Cause::device_memory_exhausted,
       Owner::system,
       "exhausted device memory",
       "The device's memory really ran out.",
       device_memory,
       [](const Case& c) -> std::string {
         const bool small = c.evidence.otherwise_correct && c.evidence.control == Control::passed;
         return small && (c.first_code_is({CL_OUT_OF_RESOURCES}) || c.later_code_is({CL_OUT_OF_RESOURCES}))
                    ? "the control ran with buffers at least as large"
                    : "";
       },
       [](const Case&) {
         return Lines{
             "Release buffers that are no longer needed, work in smaller pieces, and see what else is using the "
             "device."};
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout}},
      {Cause::host_memory_exhausted,
       Owner::system,
       "exhausted host memory",
       "The host's memory really ran out.",
       host_memory,
       never_excluded,
       [](const Case&) {
         return Lines{watch_advice("Look for leaked events or buffers and for a queue that is never waited for", "")};
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout}},
  };
}

}  // namespace cldiag::diagnose
