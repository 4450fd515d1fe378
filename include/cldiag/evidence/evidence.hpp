#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/device.hpp"
#include "cldiag/evidence/logged_crash.hpp"

namespace cldiag {

enum class Outcome { ok, silent, error, crash, hang, skipped };
constexpr auto names(Outcome /*tag*/) { return name_list("ok", "silent", "error", "crash", "hang", "skipped"); }

/// The least that works again after a failure.
enum class Recovery { same_queue, new_queue, new_context, new_process, none };
constexpr auto names(Recovery /*tag*/) {
  return name_list("same-queue", "new-queue", "new-context", "new-process", "none");
}

/// How the same work went without the fault.
enum class Control { not_run, passed, failed };
constexpr auto names(Control /*tag*/) { return name_list("not-run", "passed", "failed"); }

/// Something that the program was seen to do, whatever the driver made of it.
enum class FactKind {
  out_of_bounds,
  misaligned,
  null_buffer,
  long_launch,
  group_too_large,
  local_too_large,
  released_object,
  foreign_object,
  leaked_objects,
  backlog,
  forked,
  memory_pressure,
  invalid_queue,
  ignored_error,
  shared_kernel,
  unset_user_event,
  unflushed_dependency,
  running_kernel,
  null_argument,      ///< Only a suspect: a kernel may be given NULL and never touch it.
  small_buffer,       ///< Only a suspect: a buffer with far fewer bytes than the launch has work-items.
  fault_near_buffer,  ///< A kernel crashed at an address not far past one of its buffers.
  private_too_large,
  shared_argument,  ///< Only a suspect: a launch in flight has a pointer to shared virtual memory.
  data_race,
  divergent_barrier,
  uninitialised_read,
  access_violation,
  bad_host_pointer,
  unordered_commands,
  invalid_source,
  driver_failed,       ///< It crashed or hung on source that Clang accepts, or refused a call that breaks no rule.
  failed_compiling,    ///< The same on source that Clang could not judge.
  unfinished_at_exit,  ///< A CPU driver crashed while the program was exiting with a launch in flight.
  invalid_arithmetic,
  above_launch_limit,
};
constexpr auto names(FactKind /*tag*/) {
  return name_list("out-of-bounds", "misaligned", "null-buffer", "long-launch", "group-too-large", "local-too-large",
                   "released-object", "foreign-object", "leaked-objects", "backlog", "forked", "memory-pressure",
                   "invalid-queue", "ignored-error", "shared-kernel", "unset-user-event", "unflushed-dependency",
                   "running-kernel", "null-argument", "small-buffer", "fault-near-buffer", "private-too-large",
                   "shared-argument", "data-race", "divergent-barrier", "uninitialised-read", "access-violation",
                   "bad-host-pointer", "unordered-commands", "invalid-source", "driver-failed", "failed-compiling",
                   "unfinished-at-exit", "invalid-arithmetic", "above-launch-limit");
}

/// Where in the program something happened.
struct Place {
  std::string kernel;
  std::optional<std::uint64_t> launch;  ///< Counts from 1.
  std::optional<int> argument;
  std::string name;                    ///< Of the argument or array.
  std::optional<std::int64_t> offset;  ///< In bytes, from its start.
  std::string file;
  std::optional<int> line;
  std::string source;  ///< That line's text.
  std::string access;  ///< read or write
  std::optional<int> size;
  std::vector<std::uint64_t> work_item;
  std::optional<std::int64_t> index;
  std::optional<std::uint64_t> length;
  std::optional<std::uint64_t> count;
  std::string site;  ///< The host code that made the call.
  Lines stack;       ///< The same, with its callers.
  std::optional<std::int64_t> furthest_index;
  // A race, for one, has a second place.
  std::string other_file;
  std::optional<int> other_line;
  std::string other_source;
  std::vector<std::uint64_t> other_work_item;
  std::string other_site;
  // Under the working folder, the file that the kernel's line came from; for a finding without one, that of the site.
  std::string path;
  std::optional<int> path_line;
  std::string other_path;
  std::optional<int> other_path_line;
  // The lines around a line of a kernel that is in no file.
  Lines source_before;
  Lines source_after;
  std::string symbol;  ///< The kernel's mangled name, once `kernel` has the readable one.
  // Reports leave these three out.
  std::shared_ptr<const std::string> generated_source;  ///< All of that kernel's source.
  Lines callers;     ///< All frames of the host's stack, and the functions of the kernel that led to the line.
  std::string test;  ///< The one that the process was running.
};

struct Fact {
  FactKind kind = FactKind::out_of_bounds;
  Lines details;
  Place place;
  bool doubtful = false;  ///< What was seen could have an innocent or another explanation.
  Lines advice;           ///< What mends this very fault.
};

struct CallError {
  std::string call;  ///< Empty where a log does not name it.
  std::optional<int> code;
  std::optional<std::uint64_t> line;  ///< In a log.
  std::string site;
  std::string why;  ///< What was wrong with the call, where the layer could tell.
};

/// Whose code was running when the process crashed.
enum class Code { unknown, kernel, driver, host, cldiag };
constexpr auto names(Code /*tag*/) { return name_list("unknown", "kernel", "driver", "host", "cldiag"); }

struct Crash {
  std::string signal;  ///< "SIGSEGV", a Windows exception, or "exit status 1" where a driver ended the process.
  std::string call;    ///< The OpenCL call in progress, if any.
  Code in = Code::unknown;
  std::optional<std::uint64_t> address;
  std::string site;
  std::string library;  ///< In which the faulting instruction lies.
  Lines backtrace;
};

struct Hang {
  std::string call;
  double seconds = 0;
  std::string site;
  Lines backtrace;  ///< Of the thread that was compiling.
};

struct Growth {
  double items = 0;
  double bytes = 0;          ///< Of host memory, gained over those items.
  double first_latency = 0;  ///< Seconds an item, at the start and at the end.
  double last_latency = 0;
};

/// A driver that a log names.
struct NamedDriver {
  std::string platform;
  std::string version;

  bool operator==(const NamedDriver&) const = default;
};

/// All that is known about one run. It holds no reproducer's name, so no rule can go by one.
struct Evidence {
  std::vector<CallError> errors;            ///< In order, each call and code once.
  std::vector<CallError> earlier_refusals;  ///< Calls before those that failed too, but left the program running.
  std::optional<Crash> crash;
  std::optional<Hang> hang;
  std::string wrong_result;
  Lines damage;  ///< To buffers that no kernel was given.

  Answer launch_pending = Answer::unknown;   ///< Whether a launch was accepted after the last good wait.
  std::optional<double> seconds_to_failure;  ///< From that launch.
  Place suspect;                             ///< That launch, where there is just one candidate.
  std::optional<std::uint64_t> submissions;  ///< Enqueues of any kind up to the failure.
  std::uint64_t completed_submissions = 0;   ///< Those of them that a good wait confirmed.
  std::optional<Growth> growth;
  int platforms = 1;
  bool other_drivers_loaded = false;  ///< Beyond those platforms, since the loader takes no private list.

  std::vector<Fact> facts;
  bool otherwise_correct = false;  ///< The code is known to hold no fault beyond `facts`.
  bool handles_checked = false;    ///< Every handle was checked, so any misuse of one is among `facts`.
  bool with_sync = false;
  bool with_guards = false;
  bool with_bounds = false;
  bool with_all_checks = false;
  bool accesses_checked = false;  ///< In all launches in flight, so that none of them can have made a bad one.
  Control control = Control::not_run;
  std::optional<Recovery> recovery;

  Lines callbacks;
  Lines output;  ///< What the process printed.
  Lines kernel_log;
  bool kernel_log_read = false;
  Watchdog watchdog;
  bool on_windows = false;
  bool cpu_device = false;
  Vendor vendor = Vendor::other;
  std::optional<LoggedCrash> logged_crash;
  std::vector<NamedDriver> named_drivers;  ///< By a log. Reports leave them out.

  bool failed() const { return !errors.empty() || crash || hang || !wrong_result.empty(); }
};

}  // namespace cldiag
