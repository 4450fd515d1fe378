#pragma once

#include "cldiag/watch/watch.hpp"
#include "watch/ending.hpp"

namespace cldiag {

/// The evidence that one process has left in its slot and its events. After a failure, each launch in flight goes
/// through `complete`.
Watched read_slot(const protocol::Slot& slot, std::optional<double> launch_limit, const EventLog& log,
                  const Ending& ending, const std::function<void(Launch&)>& complete);

}  // namespace cldiag
