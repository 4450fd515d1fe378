#pragma once

#include "layer/session/session.hpp"

namespace cldiag::layer {

/// Each is one check, in the file of that name. It returns null if the options leave it nothing to do.
using MakeCheck = std::unique_ptr<Observer>(Session&);

// Observers hear of a call in this order. The first ones say what was wrong with it, for the later ones to report.
#define CLDIAG_CHECKS(X)  \
  X(process_facts)        \
  X(refused_calls)        \
  X(forks)                \
  X(handles)              \
  X(ignored_errors)       \
  X(shared_kernels)       \
  X(launch_limits)        \
  X(refused_outputs)      \
  X(shared_blocks)        \
  X(host_sizes)           \
  X(host_lifetimes)       \
  X(mappings)             \
  X(ordering)             \
  X(defect_triggers)      \
  X(binary_sources)       \
  X(program_sources)      \
  X(growth)               \
  X(abandoned_objects)    \
  X(failures)             \
  X(launch_history)       \
  X(stalls)               \
  X(command_progress)     \
  X(profiled_queues)      \
  X(timings)              \
  X(guard_zones)          \
  X(captures)             \
  X(recorder)             \
  X(checked_kernels)      \
  X(synchronous_launches) \
  X(breakpoints)

namespace checks {
#define CLDIAG_DECLARE(name) MakeCheck name;
CLDIAG_CHECKS(CLDIAG_DECLARE)
#undef CLDIAG_DECLARE
}  // namespace checks

inline void add_checks(Session& session) {
#define CLDIAG_LIST(name) &checks::name,
  for (MakeCheck* const make : {CLDIAG_CHECKS(CLDIAG_LIST)}) {
    if (std::unique_ptr<Observer> check = make(session)) session.add(std::move(check));
  }
#undef CLDIAG_LIST
}

}  // namespace cldiag::layer
