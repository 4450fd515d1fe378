// The faults of kernels that no symptom shows, and that only a check or a planted fault can name.
#include "../rule.hpp"

namespace cldiag::diagnose {
namespace {

/// A race or an undefined value can end in any failure, but a bad access that it led to is the nearer cause.
template <FactKind kind>
Claims observed(const Case& c) {
  return from_facts(c, kind, c.like_kernel_fault());
}

Claims divergence(const Case& c) {
  Claims claims = observed<FactKind::divergent_barrier>(c);
  for (Claim& claim : claims) claim.leads = true;
  return claims;
}

}  // namespace

Rules kernel_check_rules() {
  const std::vector<Cause> usual{Cause::watchdog_timeout, Cause::driver_defect};
  return {
      {Cause::kernel_data_race, Owner::program, "a data race",
       "Two work-items touched the same bytes, one of them wrote, and nothing ordered them.",
       observed<FactKind::data_race>, never_excluded,
       [](const Case&) {
         return Lines{
             "Fix the race even if the results look right. They can change with the device, the driver and the load."};
       },
       usual},
      {Cause::kernel_barrier_divergence, Owner::program, "a divergent barrier",
       "Only some work-items of a work-group reached a barrier.", divergence, never_excluded,
       [](const Case&) {
         return Lines{
             "Move the barrier out of the condition, and put only the memory accesses under it. Every work-item of a "
             "group must reach each barrier equally often."};
       },
       usual},
      {Cause::kernel_uninitialised_read, Owner::program, "an uninitialised read",
       "A kernel used bytes that nothing had written.", observed<FactKind::uninitialised_read>, never_excluded,
       [](const Case&) {
         return Lines{
             "Write that memory before the kernel reads it. New buffers, local memory and private variables do not "
             "start as zeros, though on some drivers they happen to."};
       },
       usual},
      {Cause::invalid_kernel_source,
       Owner::program,
       "invalid kernel source",
       "The source breaks a rule of OpenCL C, or needs an extension that the device lacks.",
       [](const Case& c) { return from_facts(c, FactKind::invalid_source, true); },
       never_excluded,
       [](const Case&) {
         return Lines{"Correct the kernel's source. Even where one driver accepts it, another may refuse it or crash."};
       },
       {Cause::watchdog_timeout}},
      {Cause::kernel_invalid_arithmetic, Owner::program, "invalid arithmetic",
       "Finite inputs gave a NaN or an infinity that was stored, or an integer operation had no defined result.",
       observed<FactKind::invalid_arithmetic>, never_excluded,
       [](const Case&) { return Lines{"If the kernel is meant to give such values, accept this with --suppress."}; },
       usual},
      // Only the experiments of `replay` can show it.
      {Cause::kernel_unportable_arithmetic,
       Owner::program,
       "unportable arithmetic",
       "Drivers differ as the specification allows, and the kernel's result depends on it.",
       [](const Case&) { return Claims{}; },
       never_excluded,
       [](const Case&) { return Lines{}; },
       {}},
  };
}

}  // namespace cldiag::diagnose
