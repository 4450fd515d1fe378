#pragma once

#include "layer/tracker/call.hpp"

namespace cldiag::layer {

/// What every check implements. Most functions are called with the session's lock held, and must not call the driver:
/// Session::defer runs such work as soon as the lock is released. Any of them may be called in one of the program's
/// callbacks, so work that waits for the driver must ask may_block(), or go through Session::defer_blocking.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Asked once for each function. before_call, perform and after_call come only for those that it observes. Programs
  /// set arguments and make queries by the million, and few checks need to hear of that. To poll an event is to wait.
  virtual bool observes(Function function) const {
    return function == Function::clGetEventInfo ||
           (kind_of(function) != CallKind::query && !protocol::sets_argument(function));
  }
  /// These narrow that down: the first for before_call and perform, and the second for after_call. Each observer that a
  /// launch passes costs time, even if it does nothing.
  virtual bool observes_start(Function /*function*/) const { return true; }
  virtual bool observes_end(Function /*function*/) const { return true; }

  enum class AtLaunch : std::uint8_t { nothing, listens, performs };
  /// Asked once. A launch comes to before_launch or to perform only where this says so.
  virtual AtLaunch at_launch() const { return AtLaunch::nothing; }

  /// The tracker has looked up the call's handles. Report here what the driver might crash on.
  virtual void before_call(Call& /*call*/) {}
  /// The program's last release, before the driver gets it.
  virtual void before_release(Call& /*call*/, Object& /*object*/) {}
  /// The launch goes to the driver next.
  virtual void before_launch(Call& /*call*/) {}
  /// The tracker has taken in the result, and `call.created` lists the new objects.
  virtual void after_call(Call& /*call*/) {}
  /// Under `record` only: the driver is about to call the program's callback of this event.
  virtual void before_event_callback(cl_event /*event*/, cl_int /*status*/) {}
  /// Four times a second, on a thread of the layer.
  virtual void on_timer() {}
  /// In a forked child, where only one thread is left.
  virtual void after_fork() {}

  // These are called without the lock.

  /// May create, migrate or launch in the driver's place. It then sets the call's result, and returns true.
  virtual bool perform(Call& /*call*/) { return false; }
  /// The driver has refused the call. This comes before after_call.
  virtual void examine_refusal(Call& /*call*/) {}
  /// The program needs memory in this context. Returns whether the observer has freed some.
  virtual bool give_way(Context& /*context*/) { return false; }
  /// The program is about to run its exit handlers.
  virtual void before_exit() {}
};

}  // namespace cldiag::layer
