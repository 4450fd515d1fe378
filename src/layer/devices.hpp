#pragma once

#include "state.hpp"

namespace cldiag::layer {

/// Takes the lock itself.
const DeviceInfo* describe_device(cl_device_id device);

}  // namespace cldiag::layer
