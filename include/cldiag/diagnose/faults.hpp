// Tells when findings of several processes or runs are one fault.
#pragma once

#include <map>
#include <set>

#include "cldiag/diagnose/finding.hpp"

namespace cldiag {

/// The innermost frame that is not of the C or C++ library. It may be empty.
std::string own_frame(const Place& place);

/// For each finding of one process or run, a text that is the same wherever that fault shows. No two are equal.
Lines fault_keys(const std::vector<Finding>& findings);

/// One finding for each fault of any number of processes or runs.
class FaultList {
 public:
  /// Adds the findings of another process or run. Those that are there already gain its sightings.
  void add(std::vector<Finding> more);
  std::size_t size() const { return findings_.size(); }
  /// In the order in which they first came.
  std::vector<Finding> take() && { return std::move(findings_); }

 private:
  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> positions_;           ///< By the keys of faults.
  std::set<std::pair<std::size_t, std::string>> devices_;  ///< Those that each finding lists already.
};

/// Of several guesses at one failure, only the first stays.
void drop_rival_guesses(std::vector<Finding>& findings);

}  // namespace cldiag
