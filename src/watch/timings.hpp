#pragma once

#include "cldiag/evidence/experiment.hpp"
#include "cldiag/protocol/channel.hpp"

namespace cldiag {

/// Gives the experiment its timings, and says which launches could not be held to the limit.
void read_timings(const protocol::Timings& timings, const std::map<std::uint32_t, Device>& devices,
                  std::optional<double> limit, Experiment& experiment);

}  // namespace cldiag
