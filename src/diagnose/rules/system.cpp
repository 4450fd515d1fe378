// Failures that are not the program's: the hardware, the installation and the driver.
#include "../rule.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag::diagnose {
namespace {

Claims hardware(const Case& c) {
  const bool in_window = c.evidence.kernel_log_read || c.evidence.otherwise_correct;
  Claims claims;
  for (const LogSign& sign : c.signs()) {
    if (sign.sign != Sign::hardware) continue;
    if (sign.conclusive)
      return suspect(in_window ? Confidence::certain : Confidence::likely,
                     "The driver reports trouble with the device itself, which no kernel can cause.");
    // A saved log does not show whose process that was, and such an error ends a launch, not some other call.
    if (sign.contained && !in_window && !c.evidence.errors.empty() && !c.late_error()) continue;
    claims =
        suspect(Confidence::likely,
                sign.contained ? "The driver reports an error in the device's memory. It affects only the process "
                                 "that used that memory, so if the line names another program, it is not the cause."
                               : "The driver reports a fault that usually comes from the hardware or its "
                                 "connections, and not from a kernel.");
  }
  return claims;
}

std::string no_hardware_fault(const Case& c) {
  // Of Windows' log only the resets are read.
  const bool whole_log = c.evidence.kernel_log_read && !c.evidence.cpu_device && !c.evidence.on_windows;
  return whole_log && c.sign(Sign::unexplained) == nullptr
             ? "the kernel log has no ECC, bus or firmware error that affects this program"
             : "";
}

Claims installation(const Case& c) {
  if (c.sign(Sign::installation) != nullptr) return suspect(Confidence::likely, "The driver could not start.");
  if (c.first_code_is({CL_PLATFORM_NOT_FOUND_KHR}))
    return suspect(Confidence::likely, "The loader found no driver that it could use.");
  if (c.first_code_is({CL_DEVICE_NOT_FOUND, CL_INVALID_PLATFORM}) && !c.evidence.otherwise_correct) {
    return suspect(Confidence::possible, "The program did not find the device or platform that it asked for.");
  }
  return {};
}

Claims conflict(const Case& c) {
  if (c.sign(Sign::library_clash) != nullptr)
    return suspect(Confidence::likely, "Two drivers brought clashing libraries into one process.");
  if (c.evidence.platforms > 1 && c.evidence.handles_checked && c.late_error() && !c.memory_fault_logged()) {
    return suspect(Confidence::possible,
                   "The process has contexts on several platforms, and no object of one was passed to another.");
  }
  if (c.evidence.platforms < 2 || !c.correct_code() || !c.evidence.failed() || c.evidence.control != Control::passed ||
      c.overruled())
    return {};
  return suspect(Confidence::likely,
                 "Correct code passed on each platform alone, and failed with both in one process.");
}

/// The exponent of a power of two, from 2^16 up, that lies among the submissions in flight at the failure.
std::optional<int> wrapped_at(const Evidence& evidence) {
  if (!evidence.submissions) return std::nullopt;
  for (int bits = 16; bits < 64; ++bits) {
    const std::uint64_t power = std::uint64_t{1} << bits;
    const std::uint64_t slack = 256 + (power >> 10);  // A driver adds submissions of its own.
    const bool narrow = *evidence.submissions - evidence.completed_submissions <= power / 16;
    if (narrow && evidence.completed_submissions <= power + slack && *evidence.submissions + slack >= power)
      return bits;
  }
  return std::nullopt;
}

Claims counter_wrap(const Case& c) {
  const std::optional<int> bits = wrapped_at(c.evidence);
  if (!bits || !c.evidence.failed() || c.overruled() || c.memory_fault_logged()) return {};
  const bool unexplained_stall = c.evidence.hang && c.evidence.launch_pending == Answer::no;
  return suspect(c.correct_code() || unexplained_stall ? Confidence::likely : Confidence::possible,
                 text("It stopped at submission {}, next to 2^{} = {}.",
                      count_text(static_cast<double>(*c.evidence.submissions)), *bits, std::uint64_t{1} << *bits));
}

}  // namespace

Rules system_rules() {
  return {
      {Cause::hardware_fault,
       Owner::hardware,
       "a hardware fault",
       "The driver reports ECC, bus or firmware trouble.",
       hardware,
       no_hardware_fault,
       [](const Case& c) {
         return ticket_advice(
             c,
             "Restart the machine. If the fault returns, check the power supply, the cooling and the slot, and run the "
             "vendor's diagnostics.");
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout}},
      {Cause::broken_installation,
       Owner::installation,
       "a broken installation",
       "A driver cannot be found, loaded or opened.",
       installation,
       [](const Case& c) -> std::string {
         return c.evidence.otherwise_correct ? "the driver loads and lists this device" : "";
       },
       [](const Case&) { return Lines{"To find what is missing, run: cldiag doctor"}; },
       {}},
      {Cause::platform_conflict,
       Owner::driver,
       "a clash of platforms",
       "Correct code fails once another platform is in the process.",
       conflict,
       [](const Case& c) -> std::string {
         if (c.has_fact(FactKind::foreign_object))
           return "an object was passed to another context or platform, which no driver allows";
         const bool alone = c.evidence.platforms == 1 && !c.evidence.other_drivers_loaded;
         return c.evidence.otherwise_correct && alone ? "this driver was alone in the process" : "";
       },
       [](const Case& c) {
         if (!c.evidence.otherwise_correct)
           return Lines{"To see whether correct code works with both drivers loaded, run: cldiag run mixed-platforms"};
         return ticket_advice(c, text("Use one process for each platform, {}and report it to both vendors.",
                                      c.evidence.on_windows ? "" : "or hide one with OCL_ICD_VENDORS, "));
       },
       {Cause::mixed_contexts, Cause::kernel_out_of_bounds, Cause::watchdog_timeout}},
      {Cause::submission_counter_wrap,
       Owner::driver,
       "a submission counter that wraps around",
       "Correct code stalls or fails near a power of two of submissions.",
       counter_wrap,
       [](const Case& c) -> std::string {
         return c.evidence.submissions && !wrapped_at(c.evidence)
                    ? text("it failed at submission {}, near no power of two from 2^16 up",
                           count_text(static_cast<double>(*c.evidence.submissions)))
                    : "";
       },
       [](const Case& c) {
         return ticket_advice(
             c,
             text("Update the driver{}. A second run that stops at the same count confirms it.",
                  c.evidence.vendor == Vendor::intel ? " (Intel's Linux runtime counts in 64 bits from 22.49)" : ""));
       },
       {Cause::kernel_out_of_bounds, Cause::object_leak, Cause::watchdog_timeout}},
  };
}

}  // namespace cldiag::diagnose
