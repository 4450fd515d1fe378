// Takes calls, queues, events, data and source out of a recording for as long as its failure stays.
#pragma once

#include "replay/whole_run/examination.hpp"

namespace cldiag::replay {

struct SequenceGoal {
  Device device;
  std::string signature;  ///< Empty for wrong data.
  int attempts = 1;       ///< A failure that does not always show gets several.
  std::optional<Device> checker;
  double timeout = 10;
  double deadline = 0;
};

class CallReducer {
 public:
  /// `keep` gets each improvement.
  CallReducer(Recording recording, SequenceGoal goal, std::function<void(const Recording&)> keep);

  /// False if the recording does not show the failure, with what `revealing` adds to it.
  bool confirm(std::uint64_t call, const std::optional<Call>& revealing);
  /// False if time ran out.
  bool run();
  const Recording& best() const { return best_; }

 private:
  bool in_time() const;
  bool attempt(Recording candidate);
  bool attempt_calls(const Lines& calls);
  bool attempt_change(const std::function<void(Call&, const recording::Objects&)>& change);
  bool is_valid(const PlaybackRunner& runner) const;
  bool fails(const PlaybackRunner& runner, Recording& candidate) const;
  void simplify();
  bool drop_calls();
  void clear_data();
  void shrink_programs();

  os::TemporaryFolder cache_;
  Recording best_;
  SequenceGoal goal_;
  std::function<void(const Recording&)> keep_;
  bool drops_unused_ = true;
  std::set<std::string> tried_;  ///< The hashes of the lists of calls.
};

}  // namespace cldiag::replay
