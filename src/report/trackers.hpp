// Where each vendor takes a driver's bugs.
#pragma once

#include "cldiag/evidence/device.hpp"

namespace cldiag {

struct Tracker {
  std::string_view vendor;
  std::string_view address;
  std::string_view also_wants;
};

/// Null for a driver that cldiag does not know.
const Tracker* tracker_for(const Device& device);

}  // namespace cldiag
