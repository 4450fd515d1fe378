#pragma once

#include "cldiag/os/process.hpp"
#include "journal_reader.hpp"

namespace cldiag {

/// What the supervisor knows of how a process ended.
struct Ending {
  std::optional<os::Exit> exit;       ///< Only for the process that cldiag started itself.
  std::optional<double> stalled_for;  ///< If it was ended in the middle of a stall.
};

/// Adds the hang, the crash, or the refused call at which the program gave up.
void read_ending(const channel::Slot& slot, const Ending& ending, Journal& journal);

}  // namespace cldiag
