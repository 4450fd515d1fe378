// What is left when no other rule explains a failure.
#include "../rule.hpp"
#include "cldiag/base/codes.hpp"

namespace cldiag::diagnose {
namespace {

bool crashed_in_checked_kernel(const Case& c) {
  return c.evidence.crash && c.evidence.crash->in == Code::kernel && c.evidence.accesses_checked;
}

Claims unknown(const Case& c) {
  for (const FactKind kind : {FactKind::failed_compiling, FactKind::unfinished_at_exit}) {
    if (const std::vector<const Fact*> found = c.facts(kind); !found.empty())
      return {{Confidence::possible, found.front()->details, found.front()}};
  }
  const std::vector<CallError>& errors = c.evidence.errors;
  const ErrorCode* known = !errors.empty() && errors.front().code ? find_code(*errors.front().code) : nullptr;
  if (known != nullptr && !known->name.empty())
    return suspect(Confidence::possible, text("No known pattern fits. The code itself says: {}", known->meaning));
  if (c.evidence.crash && c.evidence.crash->in == Code::host)
    return suspect(Confidence::possible,
                   "The crash was in the program's own host code, not in a kernel or the driver.");
  if (c.evidence.crash && c.evidence.crash->in == Code::cldiag)
    return suspect(Confidence::possible,
                   "The crash came while cldiag was making OpenCL calls of its own. Earlier damage to the driver's "
                   "memory can cause that, and so can a defect in cldiag.");
  if (crashed_in_checked_kernel(c))
    return suspect(
        Confidence::possible,
        "The crash was in a kernel that cldiag checks. The driver may have compiled the kernel or its checked "
        "form wrongly, or cldiag has a defect.");
  return suspect(Confidence::possible, "No known pattern fits.");
}

Lines next_experiment(const Case& c) {
  if (c.has_fact(FactKind::unfinished_at_exit))
    return {"Call clFinish on every command-queue before the program exits, also after an error, and run it again."};
  if (c.has_fact(FactKind::failed_compiling))
    return {
        "Check the source with another compiler: clang -x cl -fsyntax-only FILE. If that accepts it, it is the "
        "driver's defect."};
  if (c.evidence.crash && c.evidence.crash->in == Code::host)
    return {"Run the program under a debugger or AddressSanitizer."};
  if (c.evidence.crash && c.evidence.crash->in == Code::cldiag)
    return {watch_advice("To see whether the program crashes without those calls, run", "--no-guards")};
  if (crashed_in_checked_kernel(c))
    return {watch_advice("To see whether the kernel crashes without the checks, run", "")};
  if (c.first_code_is({CL_BUILD_PROGRAM_FAILURE}))
    return {"Print the build log: clGetProgramBuildInfo with CL_PROGRAM_BUILD_LOG."};
  if (c.evidence.otherwise_correct)
    return {
        "See whether plain work still passes (cldiag run sanity), then repeat this run with the kernel log readable."};
  if (!c.evidence.handles_checked)
    return {watch_advice("To find the first call that goes wrong, and what led to it, run", "")};
  Lines advice;
  const std::string call = c.evidence.crash ? c.evidence.crash->call : "";
  if (call.starts_with("clEnqueueRead") || call.starts_with("clEnqueueWrite"))
    advice.push_back(text("Check that the host pointer of that {} is valid for the whole size.", call));
  if (c.evidence.errors.empty() || c.late_error()) {
    if (!c.evidence.with_sync || !c.evidence.with_all_checks)
      advice.push_back(watch_advice("To turn on every check and wait after each launch, run", "--sync --all"));
  } else {
    advice.emplace_back("Check that call's arguments against what its code means.");
  }
  if (c.evidence.crash && c.evidence.with_guards)
    advice.push_back(
        watch_advice("If it crashes only under cldiag, the guard zones may be why. To tell, run", "--no-guards"));
  advice.emplace_back("If the program is right, test the driver with: cldiag probe");
  return advice;
}

}  // namespace

Rules last_resort_rules() {
  return {
      {Cause::driver_defect,
       Owner::driver,
       "a driver's defect",
       "Correct code fails, and nothing more specific fits.",
       [](const Case& c) {
         if (c.has_fact(FactKind::driver_failed)) return from_facts(c, FactKind::driver_failed, true);
         // Anyone may send SIGKILL, and a busy device is not a broken one.
         const bool outside =
             (c.evidence.crash && c.evidence.crash->signal == "SIGKILL") || c.first_code_is({CL_DEVICE_NOT_AVAILABLE});
         return c.correct_code() && c.evidence.failed() && !outside
                    ? suspect(Confidence::likely, "Code that follows the specification failed.")
                    : Claims{};
       },
       [](const Case& c) -> std::string {
         return c.evidence.control == Control::passed ? "the same work without the fault passed" : "";
       },
       [](const Case& c) {
         return ticket_advice(
             c,
             "Try the newest driver. If it fails there too, write a ticket: add --report ticket.md to this command.");
       },
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout, Cause::platform_conflict, Cause::submission_counter_wrap,
        Cause::hardware_fault}},
      {Cause::unknown,
       Owner::unknown,
       "an unknown cause",
       "Nothing fits; the finding names the experiment that would tell.",
       unknown,
       never_excluded,
       next_experiment,
       {Cause::kernel_out_of_bounds, Cause::watchdog_timeout, Cause::released_object, Cause::hardware_fault}},
  };
}

}  // namespace cldiag::diagnose
