// The shared memory between the layer, inside watched processes, and cldiag. It holds what must be known even after
// a process was killed. On a CPU driver a kernel's stray write can land here, so readers check every length and index.
#pragma once

#include <algorithm>
#include <atomic>

#include "cldiag/protocol/call_log.hpp"
#include "cldiag/protocol/journal.hpp"
#include "cldiag/protocol/launch_ring.hpp"
#include "cldiag/protocol/trial_build.hpp"

namespace cldiag::protocol {

constexpr std::size_t largest_message = std::size_t{256} << 20;

template <std::size_t size>
struct FixedText {
  std::array<char, size> bytes;

  void set(std::string_view value) { bytes[value.copy(bytes.data(), size - 1)] = '\0'; }
  std::string get() const { return {bytes.begin(), std::find(bytes.begin(), bytes.end(), '\0')}; }
};

/// A signal handler fills it in, and so it has no part that needs the heap.
struct StackRecord {
  struct Entry {
    FixedText<504> module;
    std::uint64_t offset;
  };
  std::uint32_t count;
  std::array<Entry, 48> entries;
  Stack stack() const;
};

struct CrashRecord {
  std::uint64_t progress;  ///< The slot's at that time.
  std::int32_t signal;
  std::uint16_t function;        ///< The OpenCL call that the thread was in.
  std::uint8_t programs_thread;  ///< It is the main thread, or it has made an OpenCL call.
  std::uint8_t in_own_work;      ///< The layer was making calls of its own.
  std::uint64_t has_address;
  std::uint64_t address;
  std::uint64_t stack_pointer;
  std::uint64_t stack_low;  ///< The thread's stack, if the driver started the thread.
  std::uint64_t stack_high;
  StackRecord frames;
};

/// The layer writes a request file and raises `asked`. A worker replaces the file with its reply, and sets `answered`.
struct Mailbox {
  std::atomic<std::uint32_t> asked;
  std::atomic<std::uint32_t> taken;
  std::atomic<std::uint32_t> answered;
};

/// The objects from one place that are neither released nor used any more.
struct AbandonedCount {
  std::uint64_t objects;
  std::uint64_t bytes;
  std::uint64_t launched;  ///< Those of them that have had a part in a launch.
  std::uint64_t launched_bytes;

  void add(const AbandonedCount& more, int sign);
  /// Whether they are too many for a program that merely keeps its objects until it ends.
  bool is_leak(ObjectType type) const;
};

/// The launches of one kernel on one device.
struct KernelTimes {
  FixedText<200> name;
  std::uint32_t device;
  std::uint64_t launches;
  std::uint64_t timed;  ///< Those that ran as the program built them, and gave their time.
  std::uint64_t longest_launch;
  double seconds;
  double longest;
  std::uint64_t timed_with_checks;
  double longest_with_checks;

  void add(std::uint64_t launch, double its_seconds, bool with_checks);
};

struct Timings {
  std::uint32_t count;
  std::array<KernelTimes, 2048> kernels;
};

struct Counters {
  std::uint64_t launches;
  std::uint64_t submissions;
  std::uint64_t completed_submissions;
  std::uint64_t piled_up_events;   ///< Live events.
  std::uint64_t piled_up_buffers;  ///< Live buffers that were made between launches.
  std::uint64_t uninspected;       ///< Guard zones and records that have not been read since their last launch.
  std::array<AbandonedCount, 16> abandoned;
};

/// The host memory of the latest transfers, to compare with the address of a crash.
struct RecentTransfers {
  struct Entry {
    std::uint64_t address;
    std::uint64_t bytes;
    std::uint16_t function;
  };
  std::uint32_t count;
  std::array<Entry, 16> entries;

  void add(const Entry& entry) { entries[count++ % entries.size()] = entry; }
};

enum class Stop : std::uint32_t { no, if_debugged, wait_for_debugger };

/// One watched process.
struct Slot {
  std::atomic<std::int64_t> process;   ///< 0 while the slot is free.
  std::atomic<std::uint32_t> exiting;  ///< Its exit handlers have begun.
  std::atomic<std::uint32_t> exited;
  FixedText<16> name;
  std::atomic<std::uint64_t> progress;    ///< Changes whenever a call other than a query begins or returns.
  std::atomic<std::uint64_t> stalled_at;  ///< Equals `progress` while the latest WaitStalled holds.
  std::atomic<std::uint32_t> building;    ///< Checked kernels that are being built. That time is never a hang.
  FixedText<96> building_kernel;
  FixedText<4096> trial_kernels;                ///< Those that are having a trial run, one on each line.
  std::atomic<std::uint64_t> compiled_program;  ///< The number of the last one that was built, or gave a kernel.
  Mailbox sampling;                             ///< cldiag asks for `sample`, and the layer answers.
  StackRecord sample;                           ///< Of a thread that is running.
  Mailbox stopping;  ///< For --break: the layer asks whether its events are a finding yet, and cldiag sets `stop`.
  std::atomic<Stop> stop;
  Counters counters;
  Mailbox mailbox;
  TrialMailbox trial;
  CallLog calls;
  RecentTransfers transfers;
  CrashRecord crash;
  LaunchRing launches;
  Timings timings;
  Journal journal;

  /// Makes it free for another process, without touching pages that were never used.
  void clear();
};

struct CaptureOptions {
  FixedText<4096> folder{};  ///< For the snapshots. Empty without --capture.
  bool follows_findings = false;
  std::uint64_t launch = 0;  ///< Counts the launches of the kernels that the patterns select. 0 chooses none.
  std::uint64_t limit = 0;   ///< In bytes, for all snapshots of a process.
};

struct RecordingOptions {
  FixedText<4096> folder{};  ///< Empty outside `record`.
  std::uint64_t limit = 0;   ///< In bytes, for all processes.
};

struct Options {
  bool synchronous = false;
  bool guards = true;
  KernelChecks checks;
  double build_limit = 0;             ///< In seconds, for each checked kernel.
  FixedText<4096> kernel_patterns{};  ///< One on each line.
  FixedText<4096> folder{};           ///< For the mailboxes' files and the programs' sources.
  FixedText<4096> binary_store{};     ///< The folder that tells which source gave which binary.
  CaptureOptions capture{};
  RecordingOptions recording{};
  bool host_sites = true;
  bool breaks = false;
  bool has_timeout = false;
  std::optional<double> watchdog;  ///< The user's figure for every device, in seconds.
  bool times_launches = false;
  std::optional<double> launch_limit;
  bool remarks_on_arithmetic = false;  ///< Its faults are no findings.
  bool foreign_modules = false;
  bool trial_builds = false;
  FixedText<4096> build_cache{};  ///< The folder with what trial builds have left for later processes.
};

struct Channel {
  std::uint32_t version;
  std::int64_t supervisor;
  Options options;
  std::atomic<std::uint32_t> turned_away;  ///< Processes that found no free slot.
  std::atomic<std::uint32_t> recorded_processes;
  std::atomic<std::uint64_t> recorded_bytes;
  static constexpr std::size_t most_processes = 128;
  std::array<Slot, most_processes + 1> slots;  ///< The last is for cldiag's own requests to the worker.

  std::string mailbox_file(const Slot& slot) const {
    return text("{}/mailbox-{}", options.folder.get(), &slot - slots.data());
  }
  std::string trial_file(const Slot& slot) const { return mailbox_file(slot) + "-trial"; }
  std::string source_prefix(const Slot& slot) const {
    return text("{}/source-{}-", options.folder.get(), &slot - slots.data());
  }
  /// The last programs of a process have their ProgramSource there.
  std::string source_file(const Slot& slot, std::uint64_t program) const {
    return text("{}{}", source_prefix(slot), program % 256);
  }
};

}  // namespace cldiag::protocol
