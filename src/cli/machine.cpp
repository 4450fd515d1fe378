#include "machine.hpp"

#include "cldiag/base/log.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "cldiag/supervise/selection.hpp"
#include "cldiag/system/ticket_facts.hpp"

namespace cldiag {

Inventory survey_machine(const Options& options, Report& report) {
  for (const std::string& sentence : take_unfinished_runs()) {
    log::note(sentence);  // Now, in case the machine freezes again.
    report.notes.push_back(sentence);
  }
  Inventory inventory = take_inventory(options.hang_seconds());
  const os::Host host = os::describe_host();
  report.system = {host.system,       host.kernel,      host.architecture, host.processor,
                   host.memory_bytes, inventory.loader, inventory.drivers};
  // Asking the package manager takes a moment, and the text output shows none of it.
  if (options.format != Format::text || !options.reports.empty()) add_ticket_facts(report.system);
  return inventory;
}

bool choose_devices(const Options& options, const Inventory& inventory, Report& report) {
  if (inventory.devices.empty()) {
    log::note(explain_no_device(inventory));
    return false;
  }
  report.devices = select_devices(inventory, options.device);
  for (const Device& device : report.devices) {
    if (const std::optional<Finding> defect = defect_of_version(device))
      report.notes.push_back(text("{}: {} {}", device.id, defect->evidence.front(), defect->advice.front()));
  }
  return true;
}

}  // namespace cldiag
