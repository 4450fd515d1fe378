#pragma once

#include "cldiag/watch/watch.hpp"

namespace cldiag {

/// Adds what the options left out, one sentence on what was checked, and a warning for each idle --kernel pattern.
void add_coverage(const WatchSettings& settings, Experiment& experiment);

}  // namespace cldiag
