#include "no_device.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/listing.hpp"
#include "cldiag/system/sysfs.hpp"

namespace cldiag::doctor {
namespace {

struct Hardware {
  std::string_view platform;
  std::vector<Vendor> vendors;
  std::string_view needs;
};

bool needs_cache_folder(const Driver& driver, double timeout) {
  if (!contains(lower(driver.icd.library), "pocl")) return false;
  const os::TemporaryFolder folder;
  const Listing listing =
      list_platforms({"enumerate", {}, {driver.icd.library}, timeout, {{"POCL_CACHE_DIR", folder.path()}}});
  return !listing.platforms.empty() && !listing.platforms.front().devices.empty();
}

}  // namespace

void check_missing_devices(const Driver& driver, const Inventory& inventory, double timeout, Check& check) {
  if (needs_cache_folder(driver, timeout)) {
    return check.fail(
        {"PoCL has no device, since it cannot write to its kernel cache. With a writable folder for the "
         "cache, it has a device."},
        {text("Make {} writable, or name a writable folder in POCL_CACHE_DIR.", os::cache_folder_text())});
  }
  const std::string name = driver.platforms.empty() ? os::file_name(driver.icd.library) : driver.platforms.front();
  const Hardware known[] = {
      {"rusticl",
       {Vendor::intel, Vendor::amd, Vendor::nvidia},
       "Rusticl lists only the drivers that RUSTICL_ENABLE names. Set it to iris, radeonsi, nouveau or, for the CPU, "
       "llvmpipe."},
      {"clover", {Vendor::amd}, "Clover supports only older AMD GPUs, through Mesa's radeonsi and r600."},
      {"nvidia",
       {Vendor::nvidia},
       "It needs an NVIDIA GPU and the kernel modules nvidia and nvidia_uvm. A container needs the option --gpus."},
      {"amd",
       {Vendor::amd},
       "It needs a GPU that this ROCm supports, and /dev/kfd. A container needs the options --device /dev/kfd --device "
       "/dev/dri."},
      {"igdrcl", {Vendor::intel}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
      {"intel", {Vendor::intel}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
  };
  Lines evidence{driver.platforms.empty() ? text("{} loads, but gives no platform.", name)
                                          : text("The platform {} {}.", name, driver.problem)};
  Lines advice;
  for (const char* filter :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "POCL_DEVICES"}) {
    const std::optional<std::string> value = os::environment(filter);
    if (!value) continue;
    evidence.push_back(text("{}='{}' is set, and can hide devices.", filter, *value));
    advice.push_back(text("Try without {} in the environment.", filter));
  }
  const auto* match = std::find_if(std::begin(known), std::end(known),
                                   [&](const Hardware& one) { return contains(lower(name), one.platform); });
  if (match == std::end(known) || os::is_windows()) {
    if (advice.empty())
      advice.emplace_back("Check that the hardware is one that this driver supports, and reinstall the driver.");
    return check.fail(evidence, advice, Confidence::likely);
  }
  const std::vector<PciGpu> gpus = pci_gpus();
  const bool present =
      std::any_of(gpus.begin(), gpus.end(), [&](const PciGpu& gpu) { return is_among(gpu.vendor, match->vendors); });
  if (!present && pci_bus_visible()) evidence.emplace_back("The PCI bus has no GPU that it supports.");
  // Mesa's platforms come with a desktop, and stand idle beside the vendor's own driver.
  const bool mesa = match->platform == "rusticl" || match->platform == "clover";
  const bool gpu_served = std::any_of(inventory.devices.begin(), inventory.devices.end(),
                                      [](const Device& device) { return !device.is_cpu(); });
  if (mesa && !inventory.devices.empty() && (!present || gpu_served)) {
    check.notes.push_back(
        text("{} {} That is harmless here, since another device works.", join(evidence, " "), match->needs));
    return;
  }
  advice.emplace_back(match->needs);
  check.fail(evidence, advice, Confidence::likely);
}

}  // namespace cldiag::doctor
