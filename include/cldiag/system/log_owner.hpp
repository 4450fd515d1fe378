#pragma once

#include <cstdint>

#include "cldiag/base/text.hpp"

namespace cldiag {

/// Whose lines to keep. In a container the log's process ids are the host's, so a name counts as well.
struct LogOwner {
  std::vector<std::int64_t> processes;
  Lines names;
  std::string pci;
};

/// The lines that bear on GPU or memory faults.
struct FaultLines {
  Lines own;
  Lines others;  ///< Of other programs and other devices.
};

FaultLines sort_by_owner(const Lines& lines, const LogOwner& owner);

}  // namespace cldiag
