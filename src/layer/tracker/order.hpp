// Which commands are sure to end before others begin. Wherever it has to forget, it errs toward order.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cldiag/base/intervals.hpp"

namespace cldiag::layer {

struct Timeline;

/// Commands of several queues, by their positions.
using CommandSet = std::vector<std::pair<std::weak_ptr<Timeline>, IntervalSet>>;

/// The commands of one queue. Their positions count from 1.
struct Timeline {
  std::uint64_t length = 0;
  IntervalSet complete;                          ///< As far as the host can know.
  std::uint64_t barrier_prefix = 0;              ///< Each later command waits for its commands up to this one,
  std::shared_ptr<const CommandSet> at_barrier;  ///< and for these.
  std::shared_ptr<const CommandSet> awaited;     ///< All that any of its commands waits for.
};

struct Command {
  std::shared_ptr<Timeline> timeline;  ///< None for a user event.
  std::uint64_t position = 0;
  std::uint64_t prefix = 0;                 ///< It waits for its own queue's commands up to this one,
  std::shared_ptr<const CommandSet> after;  ///< and for these.

  bool is_complete() const { return !timeline || timeline->complete.contains(position); }
  bool waits_for(const Command& other) const;
  /// The host has seen it end, and so all that it waited for.
  void complete() const;
  /// The host has seen it start, so all that it waited for has ended.
  void start() const;
};

struct Placement {
  bool follows_all = false;     ///< Of the earlier commands of its queue.
  bool holds_back_all = false;  ///< Of the later ones.
};

Command add_command(const std::shared_ptr<Timeline>& timeline, std::span<const Command* const> awaited,
                    Placement placement);

/// Stands for all that has been enqueued so far.
Command all_commands(const std::shared_ptr<Timeline>& timeline);

}  // namespace cldiag::layer
