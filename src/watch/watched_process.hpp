#pragma once

#include "watch/declarations.hpp"
#include "watch/deferred_analysis.hpp"
#include "watch/slot_reader.hpp"
#include "watch/source_tree.hpp"

namespace cldiag {

/// Follows the one process that has a slot: its events, its progress and its silence.
class WatchedProcess {
 public:
  explicit WatchedProcess(protocol::Slot& slot) : slot_(slot) {}

  /// Says on standard error what it is waiting for, if that takes long. Hangs are announced only with `announce_hang`.
  void update(double elapsed, bool announce_hang);
  /// For how long an OpenCL wait has not moved. cldiag's own builds do not count.
  double silence() const { return silence_; }
  /// Whether it has been silent for too long. A driver that is compiling gets ten times as long, and at least 30 s.
  bool is_hung(double timeout);
  /// What is known of it so far, with the keys of the questions that it adds to the deferred analysis.
  std::pair<Watched, Lines> read(const Ending& ending, const protocol::Channel& channel, SourceTree& sources,
                                 Declarations& declarations, DeferredAnalysis& deferred);
  /// How it ended, if it has ended now.
  Ending ending(const std::optional<os::Exit>& exit, bool interrupted);
  void free_slot(const protocol::Channel& channel);

  std::optional<double> killed_at;

 private:
  bool is_compiling() const;

  protocol::Slot& slot_;
  EventLog log_;
  std::uint64_t progress_ = 0;
  double silence_ = 0;
  std::optional<double> sampled_at_;  ///< The silence at which the last sample of a stack was asked for.
  double compiled_until_ = 0;         ///< The silence up to which the driver was seen to compile.
  bool hang_announced_ = false;
  double building_ = 0;
  double next_build_note_ = 0;
};

}  // namespace cldiag
