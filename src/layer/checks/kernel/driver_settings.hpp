// The variables of the program's environment that drivers and loaders read.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "layer/session/session.hpp"

namespace cldiag::layer {

/// A hash of those with which a driver may add to a build's options, as PoCL does with POCL_EXTRA_BUILD_FLAGS.
std::size_t compiler_settings();
/// A hash of all that decides what the build gives.
std::uint64_t hash_of_build(const DeviceInfo& device, const ProgramSource& source);

/// What gives another process the same drivers, devices, compilers and caches. A variable with no value is not set.
std::map<std::string, std::optional<std::string>> driver_environment();

}  // namespace cldiag::layer
