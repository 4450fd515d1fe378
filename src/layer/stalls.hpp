#pragma once

#include "state.hpp"

namespace cldiag::layer {

struct Wait {
  const char* call;
  Site site;
  std::shared_ptr<Queue> queue;
  std::vector<std::shared_ptr<Event>> events;
};

/// Writes into the slot what this wait, during which nothing has moved, depends on. Gives up the lock in between.
void describe_stall(const Wait& wait, std::uint64_t beats, Lock& lock);

}  // namespace cldiag::layer
