// How long a checked kernel can take, for devices that limit a launch.
#pragma once

#include "instrument/checks/insertions.hpp"

namespace cldiag::instrument {

/// For the most costly kernel of the scope. None if a loop's rounds have no bound.
std::optional<protocol::Work> most_work(const Subject& subject, const Insertions& insertions);

/// How many times as long as the original a kernel with these insertions can take.
double most_slowdown(const Insertions& insertions);

}  // namespace cldiag::instrument
