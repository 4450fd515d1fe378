#pragma once

#include <algorithm>
#include <functional>
#include <set>

#include "cldiag/protocol/events.hpp"
#include "cldiag/protocol/journal.hpp"

namespace cldiag {

/// The events of one process that still hold, in bounded memory.
class EventLog {
 public:
  /// Takes in what the journal has, which makes room for more.
  void drain(protocol::Journal& journal);
  void add(protocol::Event event);

  void amend(const std::function<void(protocol::Event&)>& change) { std::ranges::for_each(events_, change); }
  void amend_refusals(const std::function<void(protocol::BrokenRule&)>& amend);
  const std::vector<protocol::Event>& events() const { return events_; }
  const std::optional<protocol::Event>& latest_stall() const { return stall_; }
  /// Events that were damaged, or for which there was no room.
  std::uint64_t lost() const { return lost_; }

 private:
  void retract_rejections(const std::string& kernel);
  void note_substitute(const protocol::LaunchAccepted& accepted);

  std::vector<protocol::Event> events_;
  std::set<std::string> launched_;
  std::optional<protocol::Event> stall_;
  std::array<std::size_t, std::variant_size_v<protocol::EventBody>> counts_{};
  std::uint64_t lost_ = 0;
};

}  // namespace cldiag
