#pragma once

#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

enum class Cause {
  kernel_out_of_bounds,
  kernel_misaligned_access,
  kernel_null_pointer,
  kernel_hang,
  watchdog_timeout,
  work_group_too_large,
  local_memory_exceeded,
  device_memory_exhausted,
  host_memory_exhausted,
  released_object,
  invalid_queue_handle,
  ignored_error,
  refused_call,
  mixed_contexts,
  object_leak,
  queue_backlog,
  blocked_on_user_event,
  unflushed_dependency,
  kernel_shared_by_threads,
  fork_after_init,
  platform_conflict,
  submission_counter_wrap,
  driver_defect,
  hardware_fault,
  broken_installation,
  private_memory_exceeded,
  kernel_data_race,
  kernel_barrier_divergence,
  kernel_uninitialised_read,
  buffer_access_violation,
  host_pointer_invalid,
  unordered_commands,
  invalid_kernel_source,
  kernel_unportable_arithmetic,
  kernel_invalid_arithmetic,
  launch_too_long,
  kernel_assertion_failed,
  unknown,
};
constexpr auto names(Cause /*tag*/) {
  return name_list("kernel-out-of-bounds", "kernel-misaligned-access", "kernel-null-pointer", "kernel-hang",
                   "watchdog-timeout", "work-group-too-large", "local-memory-exceeded", "device-memory-exhausted",
                   "host-memory-exhausted", "released-object", "invalid-queue-handle", "ignored-error", "refused-call",
                   "mixed-contexts", "object-leak", "queue-backlog", "blocked-on-user-event", "unflushed-dependency",
                   "kernel-shared-by-threads", "fork-after-init", "platform-conflict", "submission-counter-wrap",
                   "driver-defect", "hardware-fault", "broken-installation", "private-memory-exceeded",
                   "kernel-data-race", "kernel-barrier-divergence", "kernel-uninitialised-read",
                   "buffer-access-violation", "host-pointer-invalid", "unordered-commands", "invalid-kernel-source",
                   "kernel-unportable-arithmetic", "kernel-invalid-arithmetic", "launch-too-long",
                   "kernel-assertion-failed", "unknown");
}

enum class Confidence { certain, likely, possible };
constexpr auto names(Confidence /*tag*/) { return name_list("certain", "likely", "possible"); }

/// Whose bug it is.
enum class Owner { unknown, program, driver, hardware, installation, system };
constexpr auto names(Owner /*tag*/) {
  return name_list("unknown", "program", "driver", "hardware", "installation", "system");
}

struct RuledOut {
  Cause cause = Cause::unknown;
  std::string reason;
};

/// A process that showed a fault.
struct Sighting {
  std::int64_t id = 0;
  std::string name;
  std::string command;
  std::string test;
  std::optional<int> rank;  ///< In a job of MPI or Slurm.
};

/// All processes that showed a fault.
struct Sightings {
  std::uint64_t count = 0;
  std::vector<Sighting> first;  ///< A few with different commands, tests or ranks.
  Lines devices;

  void add(const Sightings& more);
};

struct Finding {
  Cause cause = Cause::unknown;
  Confidence confidence = Confidence::possible;
  Lines evidence;
  std::vector<RuledOut> ruled_out;
  Lines advice;
  Place place;
  // From `watch`.
  Sightings seen;
  std::string suppression;  ///< The line that suppresses it, or that would.
  std::string known;        ///< The name of a known defect.
  std::string folder;       ///< From `hunt`, the one with its small program.
};

}  // namespace cldiag
