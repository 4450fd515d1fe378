#pragma once

#include <functional>

#include "state.hpp"

namespace cldiag::layer {

/// Driver calls that have to wait until the lock is given up. Destructors use it, so it has a lock of its own.
void defer(std::function<void()> action);
void run_deferred(Lock& lock);

}  // namespace cldiag::layer
