#include "cldiag/cli/commands.hpp"
#include "machine.hpp"

namespace cldiag {

Status devices_command(const Options& options, Report& report) {
  const Inventory inventory = survey_machine(options, report);
  if (!choose_devices(options, inventory, report)) return Status::unexamined;
  return Status::ok;
}

}  // namespace cldiag
