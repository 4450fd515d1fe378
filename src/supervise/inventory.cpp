#include "cldiag/supervise/inventory.hpp"
#include "cldiag/base/lists.hpp"

#include <algorithm>

#include "cldiag/base/codes.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/listing.hpp"
#include "cldiag/system/icd_list.hpp"
#include "cldiag/system/nvidia_smi.hpp"
#include "cldiag/system/sysfs.hpp"
#include "cldiag/system/watchdog.hpp"

namespace cldiag {
namespace {

std::string problem_of(const Listing& listing, const Driver& driver) {
  if (!listing.failure.empty()) return listing.failure;
  if (listing.platforms.empty()) return "gives no platform";
  if (driver.devices > 0) return "";
  const int result = listing.platforms.front().code;
  return result == 0 || result == CL_DEVICE_NOT_FOUND ? "has no device" : "clGetDeviceIDs gives " + code_text(result);
}

}  // namespace

Inventory take_inventory(double timeout) { return take_inventory(registered_icds(), timeout); }

Inventory take_inventory(std::vector<Icd> icds, double timeout) {
  Inventory inventory;
  // The loader may know drivers that cldiag does not: in the Windows registry, or in a folder of its own.
  const bool system_list = icds.empty();
  if (system_list) icds.push_back({"the loader's own list", ""});
  std::vector<Platform> platforms;
  for (const Icd& icd : icds) {
    if (os::interrupted()) break;
    Driver driver{icd};
    const std::string unread = icd.library.empty() && !system_list ? icd_file_problem(icd.origin) : "";
    Listing listing = icd.library.empty() && !system_list
                          ? Listing{.failure = unread.empty() ? "names no library" : unread}
                          : list_platforms({"enumerate", {}, {icd.library}, timeout});
    if (inventory.loader.empty()) inventory.loader = listing.loader;
    if (!listing.loader_problem.empty()) inventory.loader_problem = listing.loader_problem;
    driver.loading = listing.outcome;
    if (driver.loading != Outcome::ok) driver.output = listing.output;
    const std::size_t known = platforms.size();
    for (Platform& platform : listing.platforms) {
      if (!system_list) driver.path = platform.path;
      driver.platforms.push_back(platform.name);
      driver.devices += static_cast<int>(platform.devices.size());
      for (Device& device : platform.devices) device.icd = icd.library;
      const auto same = [&](const Platform& one) { return one.path == platform.path && one.name == platform.name; };
      if (std::none_of(platforms.begin(), platforms.begin() + static_cast<std::ptrdiff_t>(known), same))
        platforms.push_back(platform);
    }
    driver.problem = problem_of(listing, driver);
    if (!system_list || !listing.platforms.empty() || !listing.failure.empty()) inventory.drivers.push_back(driver);
  }

  std::erase_if(platforms, [](const Platform& platform) { return platform.devices.empty(); });
  move_to_front(platforms, [](const Platform& platform) {
    return std::any_of(platform.devices.begin(), platform.devices.end(),
                       [](const Device& device) { return device.type == "gpu"; });
  });
  for (std::size_t p = 0; p < platforms.size(); ++p) {
    for (std::size_t d = 0; d < platforms[p].devices.size(); ++d) {
      Device& device = inventory.devices.emplace_back(platforms[p].devices[d]);
      device.id = text("{}:{}", p, d);
      device.watchdog = read_watchdog(device);
      read_usage(device);
    }
  }
  ask_nvidia_smi(inventory.devices);
  return inventory;
}

}  // namespace cldiag
