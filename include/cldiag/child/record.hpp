#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cldiag/evidence/experiment.hpp"
#include "cldiag/os/crash_trace.hpp"

namespace cldiag {

/// One line of a child's journal.
struct Entry {
  std::string topic;
  std::string key;
  double value = 0;
  std::string text;

  /// The value, which may be any number at all, as a whole one in this type's range. NaN gives the highest,
  /// since 0 would read as CL_SUCCESS.
  template <class Number>
  Number whole() const {
    using Limits = std::numeric_limits<Number>;
    return static_cast<Number>(std::fmax(std::fmin(value, std::min(static_cast<double>(Limits::max()), 1e18)),
                                         static_cast<double>(Limits::min())));
  }
};

/// Shared memory in which a child leaves its progress, so that it is known after a crash or a kill and costs no
/// system call. On a CPU driver a stray kernel write can land here: the reading functions trust nothing.
struct Record {
  struct Call {
    std::array<char, 40> name;
    std::int32_t code;
    std::uint32_t returned;
    std::uint64_t repeats;
  };

  std::atomic<std::uint64_t> beats;         ///< Changes with every sign of life.
  std::atomic<std::uint32_t> allowance_ms;  ///< Added to the time after which silence is a hang.
  std::atomic<std::uint32_t> rescue;        ///< Set by the parent after a hang: try to recover from another thread.
  std::atomic<std::uint32_t> forks;
  std::atomic<std::uint64_t> done, total;
  std::atomic<std::uint64_t> position;  ///< The number of the recorded call that is being played; 0 after the last.
  std::atomic<std::uint64_t> submissions, completed_submissions;
  std::atomic<double> oldest_launch;  ///< When the first launch after the last good wait began; 0 if none has.

  std::uint64_t call_count;
  std::array<Call, 16> calls;

  os::CrashTrace crash;
  std::atomic<std::uint32_t> journal_bytes;
  std::array<char, 1 << 18> journal;

  /// For counters that one thread at a time writes: the locked instruction of `++` would be wasted on every enqueue.
  static void bump(std::atomic<std::uint64_t>& counter) {
    counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  /// The slot of a call that begins now. Good calls of one function in a row share a slot.
  Call& begin_call(std::string_view name);
  /// Drops the entry if the journal is full.
  void append(const Entry& entry);
  std::vector<Entry> entries() const;
  std::vector<CallRecord> last_calls() const;
};

}  // namespace cldiag
