// The last launches, in the shared memory.
#pragma once

#include "launch_limits.hpp"

namespace cldiag::layer {

/// After a fault nothing can be read from the device, so each launch is recorded before it is issued.
/// Null once a context has died.
channel::Launch* record_launch(const Queue& queue, const Kernel& kernel, const Geometry& geometry,
                               std::uint64_t number);

/// Null before the first.
const channel::Launch* latest_launch();

}  // namespace cldiag::layer
