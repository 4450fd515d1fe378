// Keeps under Windows' limit of GPU resets.
#pragma once

#include <vector>

#include "cldiag/evidence/device.hpp"

namespace cldiag {

/// Windows counts resets across runs, so cldiag keeps their times on disk.
void remember_reset();

/// How long to wait before one more reset, so that Windows' limit is never reached, with one to spare.
/// `resets` are the times of earlier ones, oldest first.
double reset_pause(const Watchdog& watchdog, const std::vector<double>& resets, double now);

/// Waits out that pause, or until Ctrl-C.
void wait_for_reset_limit(const Device& device);

}  // namespace cldiag
