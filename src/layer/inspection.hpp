// When the layer reads back what kernels may have left on the device: guard zones and records of bad accesses.
#pragma once

#include "state.hpp"

namespace cldiag::layer {

class Inspectable {
 public:
  virtual ~Inspectable() = default;
  /// Called with the lock held; gives it up around the driver's calls.
  virtual void inspect(Lock& lock) = 0;

  std::shared_ptr<Queue> queue;  ///< Of its last launch; none while there is nothing to look at.
  std::uint64_t last_launch = 0;
  bool urgent = false;  ///< The program has released it, and only the inspection keeps it alive.
};

void mark_for_inspection(const std::shared_ptr<Inspectable>& thing, const std::shared_ptr<Queue>& queue,
                         std::uint64_t launch);

enum class Urgency {
  released,    ///< Only what the program has released.
  rationed,    ///< All whose launches are complete, unless inspections have taken their share of the time.
  complete,    ///< All whose launches are complete.
  everything,  ///< The program is about to exit.
};

/// Damage stays until it is read, so a skipped inspection only widens the range of suspect launches.
void inspect(Lock& lock, Urgency urgency);

}  // namespace cldiag::layer
