#pragma once

#include <array>
#include <cstdint>

namespace cldiag::os {

/// The stack of a thread that got a fatal signal, innermost first.
struct CrashTrace {
  struct Frame {
    std::array<char, 248> module;
    std::uint64_t offset;
  };

  std::uint32_t count;
  std::array<Frame, 24> frames;
};

/// From here on a fatal signal fills in the trace, and then takes its usual course. On Windows it stays empty.
void trace_crashes_in(CrashTrace& trace);

}  // namespace cldiag::os
