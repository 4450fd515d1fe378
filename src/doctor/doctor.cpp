#include <algorithm>

#include "checks.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/selection.hpp"

namespace cldiag {

std::vector<Driver> doctor::check_drivers(const Inventory& inventory, double timeout, std::vector<Check>& checks) {
  std::vector<Driver> healthy;
  std::string nvidia_library;
  for (Driver driver : inventory.drivers) {
    if (os::interrupted()) return {};
    checks.push_back(check_driver(driver, inventory, timeout));
    if (checks.back().findings.empty() && !driver.platforms.empty()) healthy.push_back(driver);
    if (contains(driver.path, "libnvidia-opencl")) nvidia_library = driver.path;
  }
  if (healthy.size() > 1) checks.push_back(check_together(healthy, timeout));
  if (!os::is_windows()) checks.push_back(check_device_nodes(inventory));
  if (!nvidia_library.empty()) checks.push_back(check_nvidia_versions(nvidia_library));

  Check versions{"known-defects"};
  for (const Device& device : inventory.devices) {
    if (const std::optional<Finding> defect = defect_of_version(device))
      versions.fail(defect->evidence, defect->advice, defect->confidence, defect->cause);
    if (std::string known = defects_seen_on(device, "the driver of " + device.id); !known.empty())
      versions.notes.push_back(std::move(known));
  }
  checks.push_back(versions);
  return healthy;
}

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
  const std::vector<Driver> healthy = doctor::check_drivers(inventory, timeout, checks);
  if (!healthy.empty() && !os::is_windows() && !doctor::found(checks, Cause::platform_conflict))
    checks.push_back(doctor::check_as_programs_see_it(inventory, healthy, timeout));
  return checks;
}

bool doctor::found(const std::vector<Check>& checks, Cause cause) {
  return std::any_of(checks.begin(), checks.end(), [&](const Check& check) {
    return !check.findings.empty() && check.findings.front().cause == cause;
  });
}

}  // namespace cldiag
