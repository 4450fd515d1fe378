#include "layer/tracker/order.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t most_position_runs = 64;

void add_positions(CommandSet& set, const std::shared_ptr<Timeline>& timeline, Interval positions) {
  if (!timeline || positions.size() == 0 || timeline->complete.covers(positions)) return;
  auto found = std::find_if(set.begin(), set.end(), [&](const auto& entry) { return entry.first.lock() == timeline; });
  if (found == set.end()) found = set.insert(found, {timeline, {}});
  found->second.add(positions);
  found->second.coarsen(most_position_runs);
}

void add_set(CommandSet& set, const std::shared_ptr<const CommandSet>& more) {
  if (!more) return;
  for (const auto& [timeline, positions] : *more) {
    for (const Interval& run : positions.all()) add_positions(set, timeline.lock(), run);
  }
}

void add_with_predecessors(CommandSet& set, const Command& command) {
  add_positions(set, command.timeline, {1, command.prefix + 1});
  add_positions(set, command.timeline, {command.position, command.position + 1});
  add_set(set, command.after);
}

void mark(Timeline& line, Interval positions) {
  line.complete.add(positions);
  line.complete.coarsen(most_position_runs);
}

/// Copies `base` and lets `add` extend it. What is complete by now drops out.
template <class Add>
std::shared_ptr<const CommandSet> extended(const std::shared_ptr<const CommandSet>& base, const Add& add) {
  CommandSet set;
  add_set(set, base);
  add(set);
  return set.empty() ? nullptr : std::make_shared<const CommandSet>(std::move(set));
}

}  // namespace

bool Command::waits_for(const Command& other) const {
  if (other.timeline == timeline && other.position <= prefix) return true;
  return after && std::any_of(after->begin(), after->end(), [&](const auto& entry) {
           return entry.second.contains(other.position) && entry.first.lock() == other.timeline;
         });
}

void Command::complete() const {
  start();
  if (timeline) mark(*timeline, {position, position + 1});
}

void Command::start() const {
  if (!timeline) return;
  mark(*timeline, {1, prefix + 1});
  if (!after) return;
  for (const auto& [weak, positions] : *after) {
    const std::shared_ptr<Timeline> other = weak.lock();
    for (std::size_t i = 0; other && i < positions.all().size(); ++i) mark(*other, positions.all()[i]);
  }
}

Command add_command(const std::shared_ptr<Timeline>& timeline, std::span<const Command* const> awaited,
                    Placement placement) {
  Timeline& line = *timeline;
  Command command{timeline, line.length + 1, placement.follows_all ? line.length : line.barrier_prefix,
                  placement.follows_all ? line.awaited : line.at_barrier};
  ++line.length;
  const auto adds_nothing = [&](const Command* other) { return other->is_complete() || command.waits_for(*other); };
  if (!std::all_of(awaited.begin(), awaited.end(), adds_nothing)) {
    command.after = extended(command.after, [&](CommandSet& set) {
      for (const Command* other : awaited) add_with_predecessors(set, *other);
    });
    line.awaited = placement.follows_all
                       ? command.after
                       : extended(line.awaited, [&](CommandSet& set) { add_set(set, command.after); });
  }
  if (placement.holds_back_all) {
    line.barrier_prefix = placement.follows_all ? command.position : command.prefix;
    line.at_barrier = command.after;
  }
  return command;
}

Command all_commands(const std::shared_ptr<Timeline>& timeline) {
  return {timeline, timeline->length, timeline->length, timeline->awaited};
}

}  // namespace cldiag::layer
