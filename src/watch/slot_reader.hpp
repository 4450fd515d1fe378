#pragma once

#include "cldiag/bounds/service.hpp"
#include "cldiag/watch/watch.hpp"
#include "ending.hpp"

namespace cldiag {

/// The evidence that one process has left in its slot. `bounds` may be null.
Watched read_slot(const channel::Slot& slot, const Ending& ending, const BoundsService* bounds);

}  // namespace cldiag
