#pragma once

#include <map>
#include <tuple>

#include "cldiag/watch/watch.hpp"

namespace cldiag {

/// Keeps one process for each different fault, and counts the others. Its memory grows only with the number of faults.
class Tally {
 public:
  explicit Tally(const std::vector<Suppression>& suppressions) : suppressions_(suppressions) {}

  /// `questions` are the keys of what is still to be settled about it.
  void add(Watched process, const Lines& questions);

  WatchedRun total() const;
  std::int64_t reported_process() const { return run_.processes.at(0).process.id; }
  /// How many processes had an error, a crash or a hang.
  int failures() const { return failures_; }

 private:
  enum class Gravity { unseen, idle, working, questionable, suppressed, troubled };

  void add_sums(const Watched& process);
  /// Whether it is the first.
  bool note_sighting(const std::string& key, const Sightings& seen);

  const std::vector<Suppression>& suppressions_;
  WatchedRun run_{.processes = std::vector<Watched>(1)};
  Gravity gravest_ = Gravity::unseen;
  int processes_ = 0;
  int failures_ = 0;
  double launches_ = 0;
  bool unseen_work_ = false;
  Lines gaps_;
  std::vector<KernelTiming> timings_;
  Lines missing_extensions_;
  std::vector<Fact> remarks_;
  std::set<std::string> remarked_;
  Lines notes_;  ///< Of the processes that did not fail.
  std::map<std::tuple<std::pair<std::string, std::string>, bool, std::string>, KernelCoverage> kernels_;
};

}  // namespace cldiag
