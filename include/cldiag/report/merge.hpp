#pragma once

#include <tuple>

#include "cldiag/diagnose/faults.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

/// Makes one report of those that `watch` wrote for the ranks or shards of a job, in time proportional to their size.
class Merger {
 public:
  /// It must be a report of `watch`. Refuses it if there would be too many different faults.
  void add(Report report);
  Report merged() &&;

 private:
  void add_devices(Report& report);
  void add_findings(Report& report);
  void add_coverage(const Result& result);

  std::optional<Report> leading_;  ///< The first with a finding, or else the first that saw anything.
  std::vector<Device> devices_;
  std::map<std::string, std::string> device_ids_;  ///< By their titles.
  FaultList findings_;
  FaultList suppressed_;
  Result sums_;
  std::set<std::string> gaps_;
  std::set<std::tuple<std::string, bool, std::string>> kernels_;
  std::set<std::string> existing_files_;
  std::set<std::string> dates_;
  std::optional<Lines> unused_suppressions_;
  std::set<std::string> unseen_;  ///< Why runs have no result.
  int unseen_runs_ = 0;
  bool interrupted_ = false;
};

}  // namespace cldiag
