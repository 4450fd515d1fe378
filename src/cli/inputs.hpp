#pragma once

#include "cldiag/cli/options.hpp"

namespace cldiag {

/// Refuses a command one of whose outputs would replace one of its inputs, or a part of the capture that it writes.
void protect_inputs(const Options& options);

}  // namespace cldiag
