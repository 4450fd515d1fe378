#pragma once

#include "cldiag/report/model.hpp"
#include "cldiag/watch/watch.hpp"

namespace cldiag {

/// One result for all processes: each fault once, with the processes that showed it, and suppressed ones apart.
Result watch_result(const WatchedRun& run, const std::vector<Suppression>& suppressions);

/// Why the run does not count as checked; empty if it does.
std::string why_unchecked(const WatchedRun& run, const Result& result);

}  // namespace cldiag
