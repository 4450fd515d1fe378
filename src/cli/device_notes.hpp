// What a watched run says only in the light of the machine's devices.
#pragma once

#include "cldiag/evidence/experiment.hpp"

namespace cldiag {

/// Whether some launch took so long that the device's watchdog matters.
bool has_long_launch(const std::vector<KernelTiming>& timings);

/// For each kernel whose longest launch came near its device's watchdog, or would on a desktop.
Lines watchdog_remarks(const std::vector<KernelTiming>& timings, const std::vector<Device>& devices,
                       std::optional<double> stated_watchdog);

/// Which devices have an extension that a build needed.
std::string devices_with(const std::string& extension, const std::vector<Device>& devices);

}  // namespace cldiag
