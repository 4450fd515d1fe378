#include "cldiag/supervise/inventory.hpp"

#include <algorithm>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/icd_list.hpp"
#include "cldiag/system/nvidia_smi.hpp"
#include "cldiag/system/sysfs.hpp"
#include "cldiag/system/watchdog.hpp"

namespace cldiag {
namespace {

/// Moves the properties that cldiag itself goes by into their own fields.
void interpret(Device& device) {
  const auto take = [&](const char* key) {
    auto node = device.properties.extract(key);
    return node ? node.mapped() : "";
  };
  device.name = take("name");
  device.driver = take("driver");
  device.version = take("version");
  device.type = take("type");
  device.pci = take("pci");
  device.memory_bytes = parse_quantity(take("global_memory")).value_or(0);
  device.shares_host_memory = take("unified_memory") != "0" || device.is_cpu();
  const std::int64_t id = leading_integer(take("vendor_id")).value_or(0);
  if (!device.is_cpu())
    device.vendor = id == 0x10de   ? Vendor::nvidia
                    : id == 0x1002 ? Vendor::amd
                    : id == 0x8086 ? Vendor::intel
                                   : Vendor::other;
}

std::string problem_of(const Listing& listing, const Driver& driver) {
  if (!listing.failure.empty()) return listing.failure;
  if (listing.platforms.empty()) return "gives no platform";
  if (driver.devices > 0) return "";
  const int result = listing.platforms.front().code;
  return result == 0 || result == code::device_not_found ? "has no device"
                                                         : "clGetDeviceIDs gives " + code_text(result);
}

}  // namespace

Listing list_platforms(const ChildTask& task) {
  Progress progress("looking for devices");
  const ChildRun run = run_child(task, progress);
  Listing listing;
  listing.output = run.output;
  std::string call = "loading";
  for (const Entry& entry : run.moment.entries) {
    if (entry.topic == "call") call = entry.key;
    if (entry.topic == "loader") listing.loader = entry.text;
    if (entry.topic == "cannot-run") listing.failure = text("{} cannot run a simple kernel", entry.key);
    if (entry.topic == "no-loader") listing.loader_problem = entry.text;
    if (entry.topic == "platform") listing.platforms.push_back({entry.key, entry.text, static_cast<int>(entry.value)});
    if (listing.platforms.empty()) continue;
    std::vector<Device>& devices = listing.platforms.back().devices;
    if (entry.topic == "device") devices.push_back({"", listing.platforms.back().name});
    if (entry.topic == "property" && !devices.empty()) devices.back().properties[entry.key] = entry.text;
  }
  if (!run.crash.empty()) listing.failure = text("{} in {}", run.crash, call);
  if (run.hung_for) listing.failure = text("hangs in {}", call);
  if (run.interrupted) listing.failure = "interrupted";
  // The device that was being asked is only half known.
  if (!listing.failure.empty() && call == "clGetDeviceInfo" && !listing.platforms.empty() &&
      !listing.platforms.back().devices.empty()) {
    listing.platforms.back().devices.pop_back();
  }
  for (Platform& platform : listing.platforms)
    std::for_each(platform.devices.begin(), platform.devices.end(), interpret);
  return listing;
}

Inventory take_inventory(double timeout) {
  Inventory inventory;
  std::vector<Icd> icds = registered_icds();
  // The loader may know drivers that cldiag does not: in the Windows registry, or in a folder of its own.
  const bool system_list = icds.empty();
  if (system_list) icds.push_back({"the loader's own list", ""});
  std::vector<Platform> platforms;
  for (const Icd& icd : icds) {
    if (os::interrupted()) break;
    Driver driver{icd};
    Listing listing = icd.library.empty() && !system_list ? Listing{.failure = "names no library"}
                                                          : list_platforms({"enumerate", {}, {icd.library}, timeout});
    if (inventory.loader.empty()) inventory.loader = listing.loader;
    if (!listing.loader_problem.empty()) inventory.loader_problem = listing.loader_problem;
    driver.died = !listing.failure.empty() && (system_list || !icd.library.empty());
    if (driver.died) driver.output = listing.output;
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
  std::stable_partition(platforms.begin(), platforms.end(), [](const Platform& platform) {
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

std::string explain_no_device(const Inventory& inventory) {
  if (!inventory.loader_problem.empty()) {
    return text(
        "the OpenCL loader cannot be opened: {}\n{}", inventory.loader_problem,
        os::is_windows()
            ? "OpenCL.dll comes with the graphics driver: install that from your GPU's vendor."
            : "Install it (Debian and Ubuntu: ocl-icd-libopencl1) and a driver, such as pocl-opencl-icd for the CPU.");
  }
  std::string message = inventory.drivers.empty() ? text("no OpenCL platform: no driver is registered{}.",
                                                         os::is_windows() ? "" : " in " + icd_location())
                                                  : "no OpenCL device:";
  for (const Driver& driver : inventory.drivers)
    message += text("\n  {} ({}): {}", driver.icd.origin, driver.icd.library, driver.problem);
  return message + text("\nInstall your GPU's driver{}. To find out more: cldiag doctor",
                        os::is_windows() ? "" : ", or pocl-opencl-icd to run on the CPU");
}

std::vector<Device> select_devices(const Inventory& inventory, const std::string& selector) {
  if (inventory.devices.empty()) throw Refusal(explain_no_device(inventory), Status::unexamined);
  const std::string wanted = lower(trim(selector));
  const bool by_id = contains(wanted, ":") && wanted.find_first_not_of("0123456789:") == std::string::npos;
  std::vector<Device> chosen;
  std::string choices;
  for (const Device& device : inventory.devices) {
    // The library's name counts too: nobody calls PoCL "Portable Computing Language".
    const std::string known_as = lower(text("{}\n{}\n{}", device.name, device.platform, os::file_name(device.icd)));
    if (by_id ? device.id == wanted : contains(known_as, wanted)) chosen.push_back(device);
    choices += text("\n  {}  {} ({})", device.id, device.name, device.platform);
  }
  if (chosen.empty())
    throw Refusal(text("no device matches '{}'. Choose by id or by part of a name:{}", selector, choices));
  return chosen;
}

}  // namespace cldiag
