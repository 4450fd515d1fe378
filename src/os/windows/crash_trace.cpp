#include "cldiag/os/crash_trace.hpp"

namespace cldiag::os {

void trace_crashes_in(CrashTrace& /*trace*/) {}

}  // namespace cldiag::os
