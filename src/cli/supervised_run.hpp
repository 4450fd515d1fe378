// What `watch` and `record` share.
#pragma once

#include "cldiag/cli/commands.hpp"
#include "cldiag/watch/watch.hpp"

namespace cldiag {

/// Runs the program, and gives the report its one result.
WatchedRun supervise(const Options& options, const WatchSettings& settings, Report& report);

/// The program's own, unless that is 0.
Status status_of(const WatchedRun& run, const Report& report, bool is_incomplete);

}  // namespace cldiag
