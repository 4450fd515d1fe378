#pragma once

#include "cldiag/cli/options.hpp"
#include "cldiag/report/model.hpp"
#include "cldiag/supervise/inventory.hpp"

namespace cldiag {

/// Takes the inventory, and describes the machine in the report. Names any earlier run that never finished.
Inventory survey_machine(const Options& options, Report& report);

/// Puts the devices that `--device` names into the report, with what their versions give away. If there is no
/// device at all, says why and is false.
bool choose_devices(const Options& options, const Inventory& inventory, Report& report);

}  // namespace cldiag
