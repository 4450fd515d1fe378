// The variables of the program's environment that drivers and loaders read.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "layer/session/session.hpp"

namespace cldiag::layer {

/// The device and its driver, and a hash of the variables with which that may add to a build's options, as PoCL does
/// with POCL_EXTRA_BUILD_FLAGS.
std::string compiler_identity(const DeviceInfo& device);
/// A hash of all that decides what the build gives.
std::uint64_t hash_of_build(const DeviceInfo& device, const ProgramSource& source);

/// What gives another process the same drivers, devices, compilers and caches. A variable with no value is not set.
std::map<std::string, std::optional<std::string>> driver_environment();

}  // namespace cldiag::layer
