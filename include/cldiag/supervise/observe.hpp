#pragma once

#include "cldiag/supervise/child_run.hpp"

namespace cldiag {

/// Reads a reproducer's child as an experiment. `recovery` is set only if something in the same process worked.
Experiment observe(const ChildRun& run, const Device& device);

}  // namespace cldiag
