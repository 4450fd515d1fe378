// What was checked, and what was not.
#include "cldiag/os/folders.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {
namespace {

using namespace protocol;

std::string skipped_check_text(const SkippedCheck& skipped_check) {
  switch (skipped_check.kind) {
    case SkippedCheck::Kind::images:
      return "accesses to an image1d_buffer_t, with a level of detail, or with a sampler that cldiag cannot trace";
    case SkippedCheck::Kind::unknown_function:
      return text("what {} does with its pointer", skipped_check.detail);
    case SkippedCheck::Kind::image_races:
      return "races between writes to an image, in a function that gets several images for one parameter";
    case SkippedCheck::Kind::ordered_by_atomics:
      return "races of accesses that a fence and an atomic operation may order";
    case SkippedCheck::Kind::inside_sub_groups:
      return "races inside one sub-group";
    case SkippedCheck::Kind::barriers:
      return "the divergence of a barrier behind a goto or inside a conditional expression";
    case SkippedCheck::Kind::no_shadow_memory:
      return "races and uninitialised reads in memory whose shadow did not fit the device beside the program's data";
    case SkippedCheck::Kind::unseen_writes:
      return "uninitialised reads of buffers, which an extension's commands may have written";
    case SkippedCheck::Kind::large_variable:
      return text("uninitialised reads of the private variable '{}', which has more than 64 KiB", skipped_check.detail);
    case SkippedCheck::Kind::untraced_writes:
      return "uninitialised reads of memory that may be written through a pointer which cldiag cannot trace";
    case SkippedCheck::Kind::exchanged_values:
      return "unset private values that only go into a broadcast or a shuffle";
    case SkippedCheck::Kind::unwritten_pixels:
      return "reads of unwritten pixels, through an image or a sampler that cldiag cannot trace";
    case SkippedCheck::Kind::all_but_bounds:
      return "all but the bounds, since the other checks could have set off the device's watchdog";
    case SkippedCheck::Kind::all_but_bounds_on_stack:
      return "all but the bounds, since the other checks might not have fitted the stack of the driver's thread";
    case SkippedCheck::Kind::too_many_barriers:
      return "races after more barriers than cldiag can count";
    case SkippedCheck::Kind::too_many_copies:
      return "races with some of the asynchronous copies that were under way at one barrier";
    case SkippedCheck::Kind::loops_cut:
      return "the rounds of its loops beyond llvmpipe's limit of 65,535, toward which the checks' own loops count, "
             "so the kernel's results may be wrong in this run and it needs another device";
    case SkippedCheck::Kind::stored_pointers:
      return "an overrun from one of its arrays into another, through a pointer that was kept in memory";
    case SkippedCheck::Kind::other_blocks:
      return "races and uninitialised reads in the blocks that it reaches through pointers in memory";
    case SkippedCheck::Kind::arithmetic:
      return "some or all of its arithmetic";
    case SkippedCheck::Kind::printed_strings:
      return "what printf reads of a string that is no literal";
    case SkippedCheck::Kind::event_lists:
      return "an index into an array of event_t, or the length of a list for wait_group_events";
    case SkippedCheck::Kind::unknown_memory:
      break;
  }
  return "accesses to memory whose size cldiag does not know";
}

std::string cache_advice() {
  return text(
      "If that is the program's own kernel cache, empty it once, so that cldiag sees the build: {0}/pyopencl for "
      "pyopencl, {0}/opencv for OpenCV, the cached_* folders in {0}/darktable, and hashcat's kernels folder. "
      "PYOPENCL_NO_CACHE=1 and OPENCV_OPENCL_CACHE_ENABLE=0 turn the first two off.",
      os::cache_folder_text());
}

constexpr std::string_view watchdog_advice =
    "To check it, give it less data or a device without a watchdog, such as PoCL's. If you know this device's limit, "
    "state it with --watchdog SECONDS, or with --watchdog 0 if it has none.";
constexpr std::string_view stack_advice =
    "To check it, use smaller work-groups, as with POCL_MAX_WORK_GROUP_SIZE=256, or a larger stack, as with ulimit -s.";
constexpr std::string_view trial_advice =
    "If it failed at once, then it was not the watchdog that ended it, and a run with --watchdog 0 will check it.";

std::string advice_on(const SkipReason& skip_reason) {
  if (skip_reason.kind == SkipReason::Kind::from_binary || skip_reason.kind == SkipReason::Kind::header_changed)
    return cache_advice();
  if (skip_reason.kind == SkipReason::Kind::no_spirv_tools && !skip_reason.detail.empty())
    return text("Install Khronos' translator for your Clang (the package {}), or name it in CLDIAG_LLVM_SPIRV.",
                skip_reason.detail);
  if (skip_reason.kind == SkipReason::Kind::no_spirv_tools)
    return "Install SPIRV-Tools (the package spirv-tools), or name its spirv-dis in CLDIAG_SPIRV_DIS.";
  if (skip_reason.kind == SkipReason::Kind::exceeds_stack) return std::string(stack_advice);
  if (skip_reason.kind == SkipReason::Kind::failed_trial_run) return std::string(trial_advice);
  return std::string(skip_reason.kind == SkipReason::Kind::watchdog ? watchdog_advice : "");
}

}  // namespace

std::string skip_reason_text(const SkipReason& skip_reason) {
  using Kind = SkipReason::Kind;
  const std::string& detail = skip_reason.detail;
  switch (skip_reason.kind) {
    case Kind::from_binary:
      return "its program came from a binary that was not built under cldiag";
    case Kind::header_changed:
      return text("its program came from a binary, and {} has changed since that was built", detail);
    case Kind::from_intermediate_language:
      return "its program came from an intermediate language other than SPIR-V, or was linked from several kinds";
    case Kind::no_spirv_tools:
      return text("it is checked as SPIR-V, and {} is not installed", detail.empty() ? "spirv-dis" : detail);
    case Kind::unreadable_module:
      return text("spirv-dis could not read its module ({})", detail);
    case Kind::unknown_instruction:
      return text("its SPIR-V has {}", detail);
    case Kind::source_unknown:
      return "cldiag did not see its program's source";
    case Kind::not_selected:
      return "--kernel does not name it";
    case Kind::cpp_for_opencl:
      return text("it is written in C++ for OpenCL{}", detail.empty() ? "" : ", and " + detail);
    case Kind::blocks:
      return "it uses blocks";
    case Kind::recursion:
      return text("the function '{}' calls itself", detail);
    case Kind::ambiguous_option:
      return text("drivers read the build option {} in different ways", detail);
    case Kind::ambiguous_macro:
      return text("cldiag cannot be sure what the driver's compiler makes of {} here", detail);
    case Kind::ambiguous_header:
      return text("cldiag cannot be sure which file the driver's compiler reads for {}", detail);
    case Kind::clang_failed:
      return text("Clang could not read it ({})", detail);
    case Kind::unknown_syntax:
      return text("cldiag cannot rewrite {}", detail);
    case Kind::hidden_type:
      return text("cldiag cannot tell which type '{}' is, where an inner declaration hides an outer one of that name",
                  detail);
    case Kind::time_limit:
      return text("building its checked form took longer than {} (see --build-limit)", detail);
    case Kind::build_failed:
      return text("the driver did not build its checked form ({})", detail);
    case Kind::compiler_crashed:
      return "the driver's compiler crashed on its checked form, which cldiag tried in another process";
    case Kind::launch_failed:
      return "the driver ended a launch of its checked form with an error, so the program may lack that launch's "
             "results";
    case Kind::exceeds_device:
      return "its checked form needs more arguments, registers or local memory than the device has";
    case Kind::exceeds_stack:
      return text(
          "with checks, the private memory of its work-group might not fit the {} of stack that the driver's thread "
          "has",
          detail);
    case Kind::shared_variables:
      return "its program has variables in global memory that cldiag could not keep in one copy";
    case Kind::invalid_launch:
      return "the launch itself was invalid";
    case Kind::in_callback:
      return "it was launched from a callback, where cldiag may not wait until its checked form is built";
    case Kind::unknown_extension:
      return text("the program fetched {}, which cldiag does not know and which might change a kernel's arguments",
                  detail);
    case Kind::other_sub_groups:
      return "the driver gave its checked form another size of sub-group";
    case Kind::watchdog:
      return text("with checks it might have come near the device's watchdog, whose limit cldiag takes to be {}",
                  detail);
    case Kind::failed_trial_run:
      return "the failure came during its unchecked trial run, which was to show that the checks would not set off the "
             "watchdog";
    case Kind::loop_limit:
      return "its loops and those of the checks might pass llvmpipe's limit of 65,535 rounds";
    case Kind::no_time_left:
      return "the time for reading kernels was used up";
    case Kind::no_resources:
      break;
  }
  return "cldiag lacked the memory, the disk space or the queue to check it";
}

std::vector<KernelCoverage> kernel_coverage(const std::vector<Event>& events, const Lines& in_trial_runs) {
  struct Seen {
    bool checked = false;
    std::set<SkipReason> skip_reasons;
    std::set<SkippedCheck> skipped_checks;
  };
  std::map<std::pair<std::string, std::uint64_t>, Seen> kernels;
  for (const Event& event : events) {
    const auto* launched = std::get_if<KernelLaunched>(&event.body);
    if (launched == nullptr) continue;
    Seen& seen = kernels[{launched->kernel, launched->program}];
    launched->skip_reason ? void(seen.skip_reasons.insert(*launched->skip_reason)) : void(seen.checked = true);
    seen.skipped_checks.insert(launched->skipped_checks.begin(), launched->skipped_checks.end());
  }
  for (const std::string& name : in_trial_runs) {
    const auto known = kernels.lower_bound({name, 0});
    (known != kernels.end() && known->first.first == name ? known->second : kernels[{name, 0}])
        .skip_reasons.insert({SkipReason::Kind::failed_trial_run});
  }
  std::vector<KernelCoverage> coverage;
  for (auto& [identity, seen] : kernels) {
    const std::string& name = identity.first;
    const std::string program = identity.second != 0 ? text("{:016x}", identity.second) : "";
    // A launch that was refused made no access.
    if (seen.checked) seen.skip_reasons.erase({SkipReason::Kind::invalid_launch});
    for (const SkipReason& skip_reason : seen.skip_reasons)
      coverage.push_back({name, false, skip_reason_text(skip_reason), false, advice_on(skip_reason), program});
    Lines omitted;
    for (const SkippedCheck& skipped_check : seen.skipped_checks) omitted.push_back(skipped_check_text(skipped_check));
    const std::string_view advice = seen.skipped_checks.contains({SkippedCheck::Kind::all_but_bounds}) ? watchdog_advice
                                    : seen.skipped_checks.contains({SkippedCheck::Kind::all_but_bounds_on_stack})
                                        ? stack_advice
                                        : "";
    if (!omitted.empty() || seen.skip_reasons.empty())
      coverage.push_back({name, omitted.empty(), listed(omitted), !omitted.empty(), std::string(advice), program});
  }
  return coverage;
}

std::string gap_text(CoverageGap::Kind kind) {
  using Kind = CoverageGap::Kind;
  switch (kind) {
    case Kind::relaxed_math:
      return "A checked kernel was built with options that let the compiler reorder its arithmetic, such as "
             "-cl-fast-relaxed-math. Its floating-point results may differ from those without the checks.";
    case Kind::fused_arithmetic:
      return "The arithmetic of some kernels was not checked, since this driver might then round it differently. "
             "--numbers checks it all the same.";
    case Kind::other_rounding:
      return "This driver fuses products and sums across statements, and may fuse others under --numbers. "
             "Floating-point results may be rounded differently than without that check.";
    case Kind::host_pointer_buffers:
      return "Buffers with CL_MEM_USE_HOST_PTR have no guard zones.";
    case Kind::vendor_flags:
      return "Buffers with a vendor's flags have no guard zones.";
    case Kind::several_devices:
      return "Buffers in a context of several devices have no guard zones.";
    case Kind::near_size_limit:
      return "Buffers near the size limit have no guard zones.";
    case Kind::guards_ineffective:
      return "Buffers have no guard zones on this driver: cldiag's test write past a buffer did not reach the guard "
             "zone.";
    case Kind::guards_lacked_memory:
      return "Some buffers have no guard zones, since the program needs the device's memory.";
    case Kind::small_zones:
      return "The program has many small buffers. Some have shorter guard zones, or one only behind them.";
    case Kind::made_in_callback:
      return "Some memory that was allocated in a callback has no guard zones, since cldiag may not wait there.";
    case Kind::enlarged_buffers:
      return "On this driver, the buffers that hold most of the program's data have a guard zone only behind them.";
    case Kind::no_zone_before:
      return "On this driver, buffers have a guard zone only behind them.";
    case Kind::other_memory_objects:
      return "Images, pipes, and buffers with properties or from other interfaces have no guard zones.";
    case Kind::sub_buffers:
      return "An overrun of a sub-buffer that stays inside its parent shows only with --bounds.";
    case Kind::released_before_wait:
      return "Some buffers or programs were released with no wait after their launch, and cldiag could not look at "
             "them.";
    case Kind::shared_virtual_memory:
      return "Blocks of shared virtual memory have a guard zone only behind them.";
    case Kind::early_calls:
      return "The program uses OpenCL objects that cldiag did not see it make, perhaps while a library was being "
             "loaded. They are not checked, and neither are released handles or the order of commands.";
    case Kind::extension_functions:
      return "The program uses extension functions. cldiag does not see their commands, so it reports neither released "
             "handles that they could have made nor commands that they could have ordered.";
    case Kind::extension_launches:
      return "Kernels that are launched through an extension function, such as a command buffer's, are not checked.";
    case Kind::unknown_extension:
      return "The program fetched an extension function that cldiag does not know. It might set a kernel's arguments, "
             "so the checks that rest on those are off, apart from the guard zones.";
    case Kind::cannot_wait:
      return "In a callback, or while a user event was not set, --sync could not wait after launches.";
    case Kind::record_full:
      return "A kernel had more faulty lines than its record holds, so the later ones are missing.";
    case Kind::other_allocator:
      return "Host memory on the heap is not checked, since the program has its own allocator or ignores LD_PRELOAD.";
    case Kind::many_unordered_commands:
      return "More pairs of commands shared memory with no order between them than cldiag examines.";
    case Kind::arithmetic:
      return "Some arithmetic could not be checked.";
    case Kind::internal_error:
      break;
  }
  return "cldiag's own code failed inside the program, most likely for want of memory, so some calls were not checked.";
}

}  // namespace cldiag::describe
