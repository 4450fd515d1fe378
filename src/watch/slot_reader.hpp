#pragma once

#include "cldiag/watch/watch.hpp"
#include "watch/ending.hpp"

namespace cldiag {

/// The evidence that one process has left in its slot and its events.
Watched read_slot(const protocol::Slot& slot, std::optional<double> launch_limit, const EventLog& log,
                  const Ending& ending);

}  // namespace cldiag
