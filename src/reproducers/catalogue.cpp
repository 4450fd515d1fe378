#include "cldiag/reproducers/catalogue.hpp"

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/reproducers/repro.hpp"

namespace repro {
Entry sanity, oob_write, oob_read, undersized_buffer, misaligned_access, null_buffer, local_overrun, long_kernel,
    enqueue_storm, event_leak, unflushed_queue, submission_wrap, oversized_work_group, local_memory, mixed_platforms,
    foreign_object, released_queue, released_buffer, fork_after_init, memory_exhaustion;
}  // namespace repro

namespace cldiag {
namespace {

constexpr double most_count = 0x1p53;
constexpr Parameter distance{"distance", "the furthest step past the end, in bytes", 0x1p40, 0x1p40, 4, 0x1p40};
constexpr Parameter memory{
    "memory", "stop once host memory has grown by this many bytes, or by a quarter of what is free",
    0x1p30,   0x1p30,
    0x1p20,   0x1p40};

constexpr Parameter budget(double usual, double quick) {
  return {"budget", "stop after this many seconds; 0 for never", usual, quick, 0, 1e9, false};
}
constexpr Parameter launches(double usual, double quick) { return {"count", "launches", usual, quick, 1, most_count}; }

}  // namespace

std::span<const Reproducer> reproducers() {
  static const std::vector<Reproducer> all{
      {"sanity", "a correct program: write, compute, read, compare", repro::sanity, "sanity.cl"},
      {"oob-write",
       "a loop whose kernel comes to write ever further past its buffer",
       repro::oob_write,
       "oob_write.cl",
       Risk::reset,
       {distance, {"iterations", "good iterations before the overrun", 240, 24, 0, 1e9}}},
      {"oob-read",
       "a kernel reads ever further past its buffer",
       repro::oob_read,
       "oob_read.cl",
       Risk::reset,
       {distance}},
      {"undersized-buffer",
       "a large range over a 1-byte input, with the wrong row length",
       repro::undersized_buffer,
       "undersized_buffer.cl",
       Risk::reset,
       {{"rows", "rows of 101 doubles", 151731, 15173, 128, 1e6}}},
      {"misaligned-access",
       "an int4 is stored at an odd address",
       repro::misaligned_access,
       "misaligned_access.cl",
       Risk::reset,
       {{"offset", "byte offset of the store", 1, 1, 1, 15}}},
      {"null-buffer", "a kernel writes through a NULL buffer", repro::null_buffer, "", Risk::reset},
      {"local-overrun",
       "a kernel writes ever further past a local array",
       repro::local_overrun,
       "local_overrun.cl",
       Risk::reset,
       {{"distance", distance.meaning, 0x1p28, 0x1p28, 4, 0x1p30}}},
      {"long-kernel",
       "ever longer launches, to past the watchdog",
       repro::long_kernel,
       "spin.cl",
       Risk::reset,
       {{"seconds", "the longest launch; past the watchdog where one is reported", 3, 1, 0.05, 600, false,
         Role::past_watchdog}}},
      {"enqueue-storm",
       "a correct program with millions of launches",
       repro::enqueue_storm,
       "",
       Risk::none,
       {launches(2e6, 5e4),
        {"batch", "launches between two calls of clFinish", 1024, 1024, 1, 65536},
        budget(30, 2),
        memory}},
      {"event-leak",
       "one event is leaked for each launch",
       repro::event_leak,
       "",
       Risk::none,
       {launches(1e5, 2e4), budget(5, 1), memory}},
      {"unflushed-queue",
       "a long loop of launches with no flush and no wait",
       repro::unflushed_queue,
       "spin.cl",
       Risk::none,
       {launches(5e4, 1e4), budget(5, 1), memory}},
      {"submission-wrap",
       "a correct program with very many submissions; a soak with count=5e9",
       repro::submission_wrap,
       "submission_wrap.cl",
       Risk::none,
       {{"count", "submissions; setting it lifts the budget", 14e4, 7e4, 1, most_count, true, Role::lifts_budget},
        budget(10, 3),
        memory}},
      {"oversized-work-group",
       "a kernel with many registers in too large a group",
       repro::oversized_work_group,
       "oversized_work_group.cl",
       Risk::none,
       {{"group", "the first group size to try", 1000, 1000, 1, 1e6}}},
      {"local-memory",
       "a local argument beyond the device's local memory",
       repro::local_memory,
       "local_memory.cl",
       Risk::reset,
       {{"factor", "times the device's limit", 8, 8, 2, 1024}}},
      {"mixed-platforms",
       "a correct program on two platforms: each order, properties and threading",
       repro::mixed_platforms,
       "",
       Risk::none,
       {},
       Plan::platform_matrix},
      {"foreign-object",
       "a buffer of another context, and of another platform",
       repro::foreign_object,
       "",
       Risk::reset,
       {},
       Plan::also_across_platforms},
      {"released-queue", "a launch on a released queue", repro::released_queue, ""},
      {"released-buffer", "a launch with a released buffer as its argument", repro::released_buffer, "", Risk::reset},
      {"fork-after-init", "a launch in a forked child", repro::fork_after_init, ""},
      {"memory-exhaustion",
       "buffers are allocated until the driver refuses",
       repro::memory_exhaustion,
       "memory_exhaustion.cl",
       Risk::memory,
       {{"bytes", "stop here, or just past the device's memory, or at half of the free RAM that it shares", 0x1p40,
         0x1p40, 0x1p20, 0x1p40, true, Role::within_memory}}},
  };
  return all;
}

const Reproducer& find_reproducer(std::string_view name) {
  Lines valid;
  for (const Reproducer& reproducer : reproducers()) {
    if (reproducer.name == name) return reproducer;
    valid.emplace_back(reproducer.name);
  }
  throw Refusal(text("{}. Choose one of:\n  {}",
                     name.empty() ? "a reproducer's name is needed" : text("there is no reproducer '{}'", name),
                     join(valid, "\n  ")));
}

std::vector<Values> trials_of(const Reproducer& reproducer) {
  if (reproducer.plan == Plan::single) return {Values{}};
  if (reproducer.plan == Plan::also_across_platforms) return {Values{{"across", 0}}, Values{{"across", 1}}};
  std::vector<Values> ways(8);
  for (int way = 0; way < 8; ++way)
    ways[way] = {{"other_first", way & 1}, {"null_properties", way >> 1 & 1}, {"threads", way >> 2}};
  return ways;
}

std::string kernel_source(const Reproducer& reproducer) {
  const std::string_view own = embedded_file(text("kernels/{}", reproducer.kernel_file));
  return text("{}{}{}", embedded_file("kernels/common.cl"), own.empty() ? "" : "\n", own);
}

}  // namespace cldiag
