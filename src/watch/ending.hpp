#pragma once

#include "cldiag/os/process.hpp"
#include "cldiag/protocol/channel.hpp"
#include "watch/event_log.hpp"

namespace cldiag {

/// What the supervisor knows of how a process ended.
struct Ending {
  std::optional<os::Exit> exit;       ///< Only for a process that was cldiag's own child.
  std::optional<double> stalled_for;  ///< If it was ended in the middle of a stall.
  bool interrupted = false;
  bool saw_standstill = false;  ///< The stall was long, and no launch ended during it.
};

std::vector<CallRecord> call_records(const std::vector<protocol::LoggedCall>& calls);

/// Adds the hang, the crash, or the refused call at which the program gave up.
void read_ending(const protocol::Slot& slot, const EventLog& log, const Ending& ending, Experiment& experiment);

/// Whether the driver refused the last call before the program's clean-up, and that was a call of this function.
bool ends_with_refused(protocol::Function function, const protocol::Slot& slot);

}  // namespace cldiag
