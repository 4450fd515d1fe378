// What host code does wrong with the memory that commands use.
#include "../rule.hpp"

namespace cldiag::diagnose {
namespace {

Claims host_pointer(const Case& c) {
  Claims claims = from_facts(c, FactKind::bad_host_pointer, true);
  // The address of a crash adds nothing to a fault that was seen in its call.
  const auto is_inferred = [](const Claim& claim) { return claim.fact->doubtful && claim.fact->place.site.empty(); };
  if (!std::ranges::all_of(claims, is_inferred)) std::erase_if(claims, is_inferred);
  return claims;
}

}  // namespace

Rules host_memory_rules() {
  const std::vector<Cause> usual{Cause::kernel_out_of_bounds, Cause::watchdog_timeout, Cause::driver_defect};
  return {
      {Cause::host_pointer_invalid, Owner::program, "an invalid host pointer",
       "Host memory that was given to OpenCL is too small, or was gone while it was still needed.", host_pointer,
       never_excluded,
       [](const Case&) {
         return Lines{
             "Host memory must hold the whole transfer. It must stay valid until a non-blocking command is complete, "
             "and for as long as a CL_MEM_USE_HOST_PTR buffer is in use."};
       },
       usual},
      {Cause::unordered_commands,
       Owner::program,
       "commands in no order",
       "Two commands touch the same bytes, one of them writes, and no event or wait orders them.",
       [](const Case& c) { return from_facts(c, FactKind::unordered_commands, c.like_kernel_fault()); },
       never_excluded,
       [](const Case&) {
         return Lines{
             "Only an in-order queue orders its own commands. Between queues, and on an out-of-order queue, it takes "
             "an event, a barrier or a wait on the host."};
       },
       {Cause::driver_defect}},
      {Cause::buffer_access_violation,
       Owner::program,
       "a forbidden use of a buffer",
       "A buffer was used against its access flags, or while it was mapped.",
       [](const Case& c) { return from_facts(c, FactKind::access_violation, c.like_kernel_fault()); },
       never_excluded,
       [](const Case&) {
         return Lines{
             "The specification leaves the result undefined, so it can work on one driver and fail on another."};
       },
       {Cause::driver_defect}},
  };
}

}  // namespace cldiag::diagnose
