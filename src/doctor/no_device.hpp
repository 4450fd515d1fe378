#pragma once

#include "cldiag/doctor/doctor.hpp"

namespace cldiag::doctor {

/// Why a driver that loads has no device.
void check_missing_devices(const Driver& driver, const Inventory& inventory, double timeout, Check& check);

}  // namespace cldiag::doctor
