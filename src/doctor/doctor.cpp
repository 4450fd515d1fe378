#include "checks.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/selection.hpp"

namespace cldiag {

std::vector<Check> examine_installation(const Inventory& inventory, double timeout) {
  std::vector<Check> checks{{"loader"}};
  if (inventory.loader_problem.empty()) {
    checks.back().notes = {inventory.loader};
  } else {
    checks.back().fail(
        {"No OpenCL program can start, since the OpenCL loader cannot be opened: " + inventory.loader_problem},
        {loader_advice()});
  }
  checks.push_back(os::is_windows() ? doctor::check_registry(inventory)
                                    : doctor::check_registration(inventory, timeout));

  for (const os::Registration& entry : os::registry_drivers())
    checks.push_back(doctor::check_registry_entry(entry, timeout));
  std::vector<Driver> healthy;
  std::string nvidia_library;
  for (Driver driver : inventory.drivers) {
    if (os::interrupted()) return checks;
    checks.push_back(doctor::check_driver(driver, inventory, timeout));
    if (checks.back().findings.empty() && !driver.platforms.empty()) healthy.push_back(driver);
    if (contains(driver.path, "libnvidia-opencl")) nvidia_library = driver.path;
  }
  if (healthy.size() > 1) checks.push_back(doctor::check_together(healthy, timeout));
  if (!healthy.empty() && !os::is_windows() && checks.back().findings.empty())
    checks.push_back(doctor::check_as_programs_see_it(inventory, healthy, timeout));
  if (!os::is_windows()) checks.push_back(check_device_nodes(inventory));
  if (!nvidia_library.empty()) checks.push_back(check_nvidia_versions(nvidia_library));

  Check versions{"known-defects"};
  for (const Device& device : inventory.devices) {
    if (const std::optional<Finding> defect = known_defect(device))
      versions.fail(defect->evidence, defect->advice, defect->confidence, defect->cause);
  }
  checks.push_back(versions);
  // A check that Ctrl-C cut short proves nothing.
  if (os::interrupted()) std::erase_if(checks, [](const Check& check) { return !check.findings.empty(); });
  return checks;
}

}  // namespace cldiag
