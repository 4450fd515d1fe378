#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace cldiag::layer {

/// Whether this thread may wait for the driver. In a callback it may not: the driver's thread, or a lock that it holds,
/// may be just what the awaited command needs.
bool may_block();

inline std::atomic<int> running_callbacks{0};

/// Work that a callback may not do itself. It runs in order on a thread of the layer, which lives while there is some.
class Errands {
 public:
  /// `work` must not throw.
  void add(std::function<void()> work);
  /// Returns whether all work has ended by then.
  bool wait(double seconds) const;
  /// The program is about to exit. Work that has not begun never will.
  void close();
  /// In a forked child, which has neither the thread nor its lock.
  void forget();

 private:
  struct State {
    std::mutex mutex;
    std::deque<std::function<void()>> waiting;
    bool has_thread = false;
    bool busy = false;
    bool closed = false;
  };

  static void run(State& state);

  State* state_ = new State;  ///< It is never destroyed, since the thread is never joined.
};

}  // namespace cldiag::layer
