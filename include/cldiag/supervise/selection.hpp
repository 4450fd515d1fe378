#pragma once

#include "cldiag/supervise/inventory.hpp"

namespace cldiag {

/// Why there is no device, and how to get one.
std::string explain_no_device(const Inventory& inventory);
/// The devices that `--device` names; all without it. Refuses a name that fits none, and lists the choices.
std::vector<Device> select_devices(const Inventory& inventory, const std::string& selector);

/// What to install where the loader cannot be opened.
std::string loader_advice();

}  // namespace cldiag
