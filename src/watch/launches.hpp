// The launches in flight, as the layer recorded them.
#pragma once

#include "cldiag/protocol/channel.hpp"

namespace cldiag {

bool is_one_launch(const std::vector<PendingLaunch>& pending);

/// One sentence on what a stalled process waits for.
std::string describe_stall(const protocol::Event& stall, const protocol::Slot& slot);

/// The kernel, and the launch, if there is only one of each.
Place sole_suspect(const protocol::LaunchRing& ring);

/// Adds a fact for each argument that is NULL, or far smaller than the range.
void add_suspect_arguments(const Launch& launch, Evidence& evidence);

}  // namespace cldiag
