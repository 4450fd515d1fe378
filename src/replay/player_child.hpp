// What the runs of a launch and those of a whole recording share.
#pragma once

#include "cldiag/replay/run.hpp"
#include "cldiag/supervise/child_run.hpp"

namespace cldiag::replay {

/// A child that leaves its results in `work`, and its compiled kernels in `cache`.
ChildTask player_task(const std::string& name, const Run& run, double timeout, const std::string& cache,
                      const std::string& work, bool has_includes);

struct PlayerEnd {
  ChildRun child;
  Experiment experiment;
  std::string stage;  ///< The last one that it began.
};

/// Fills in how the run ended.
PlayerEnd run_player(const ChildTask& task, Run& run, Progress& progress);

/// Adds what the checks have found, if the task ran under them.
void read_checks(const ChildTask& task, Run& run);

}  // namespace cldiag::replay
