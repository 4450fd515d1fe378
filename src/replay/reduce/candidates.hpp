// The folder through which an outside reducer's candidates are tested by this executable. It holds the goal, the
// capture to start from, and a folder for each candidate that has passed. So the best one is at hand whenever the
// reducer is ended.
#pragma once

#include <functional>

#include "cldiag/os/folders.hpp"
#include "replay/reduce/goal.hpp"

namespace cldiag::replay {

class Candidates {
 public:
  Candidates(const Goal& goal, const Capture& start);

  const std::string& folder() const { return folder_.path(); }
  /// Runs the reducer, and gives `take` each smaller capture that passes the test. False if it failed, or if the
  /// deadline or Ctrl-C came before it was done.
  bool follow(std::string_view name, const Lines& command, double deadline, const std::function<void(Capture)>& take);

 private:
  os::TemporaryFolder folder_;
  std::string best_;
};

/// These two run in the test's process. `work` is that folder.
Capture start_of_candidates(const std::string& work);
bool test_candidate(const std::string& work, Capture candidate);

}  // namespace cldiag::replay
