// The launches in flight, as the layer recorded them.
#pragma once

#include "cldiag/layer/channel.hpp"

namespace cldiag {

/// The launches that no good wait has confirmed, oldest first.
std::vector<PendingLaunch> pending_launches(const channel::Slot& slot);
/// One sentence on what a stalled process waits for.
std::string describe_stall(const channel::Slot& slot);

/// The kernel, and the launch, if there is only one of each.
Place sole_suspect(const std::vector<PendingLaunch>& pending);

/// Whether older launches may be in flight too, for which the layer had no room.
bool may_be_more(const std::vector<PendingLaunch>& pending);

/// Adds a fact for each argument that is NULL, or far smaller than the range.
void add_suspect_arguments(const PendingLaunch& launch, Evidence& evidence);

}  // namespace cldiag
