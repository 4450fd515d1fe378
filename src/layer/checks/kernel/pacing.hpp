#pragma once

#include "layer/checks/kernel/variants.hpp"

namespace cldiag::layer {

/// Keeps checked launches well below the limit of a device's watchdog. Unless noted, its functions are called without
/// the session's lock.
///
/// Where the rounds of all loops have a bound, so has the time of a work-group. Such a launch runs whole if it is short
/// even on the slowest GPU, and otherwise in parts. Any other launch has to show in a trial run that it is short.
class Pacing {
 public:
  explicit Pacing(Session& session) : session_(session) {}

  /// The share of the launch's groups that is sure to run in time, up to 1. None if not even one group is.
  std::optional<double> safe_share(const Call& call, const CheckedForm& form) const;
  /// Whether checks are safe for a launch whose original takes this long.
  static bool allows(const CheckedForm& form, double seconds);
  /// Whether the commands before the launch have ended, or do so soon.
  bool await_turn(const Call& call);

  /// Enqueues all parts but the last, which it leaves set in the kernel, and to wait for `preamble`. Returns the code,
  /// and none if the driver has refused the very first.
  std::optional<cl_int> enqueue_first_parts(const Call& call, cl_kernel kernel,
                                            const protocol::KernelInterface& interface, double share, double limit,
                                            Preamble& preamble);

  /// A driver may hand the device many launches at once, which a watchdog then times as one.
  void flush_in_time(const Call& call, const CheckedForm& form);

  /// This needs the lock.
  void forget(const Object& queue) { queues_.erase(queue.id); }

 private:
  struct QueueState {
    double unflushed_seconds = 0;
    std::shared_ptr<_cl_event> unfinished;
  };

  Session& session_;
  std::map<std::uint64_t, QueueState> queues_;
};

}  // namespace cldiag::layer
