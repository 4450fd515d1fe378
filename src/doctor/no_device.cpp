#include "no_device.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/sysfs.hpp"

namespace cldiag::doctor {
namespace {

struct Hardware {
  std::string_view platform;
  std::vector<Vendor> vendors;
  std::string_view needs;
};

}  // namespace

void check_missing_devices(const Driver& driver, const Inventory& inventory, Check& check) {
  const std::string name = driver.platforms.empty() ? os::file_name(driver.icd.library) : driver.platforms.front();
  const Hardware known[] = {
      {"rusticl",
       {Vendor::intel, Vendor::amd, Vendor::nvidia},
       "Rusticl lists only the drivers that RUSTICL_ENABLE names: set it to iris, radeonsi, nouveau or, for the CPU, "
       "llvmpipe."},
      {"clover", {Vendor::amd}, "Clover drives only older AMD GPUs, through Mesa's radeonsi and r600."},
      {"nvidia",
       {Vendor::nvidia},
       "It needs an NVIDIA GPU, the nvidia and nvidia_uvm kernel modules, and in a container --gpus."},
      {"amd",
       {Vendor::amd},
       "It needs a GPU that this ROCm supports, and /dev/kfd; in a container, --device /dev/kfd --device /dev/dri."},
      {"igdrcl", {Vendor::intel}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
      {"intel", {Vendor::intel}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
  };
  Lines evidence{driver.platforms.empty() ? text("{} loads, but gives no platform.", name)
                                          : text("The platform {} {}.", name, driver.problem)};
  for (const char* filter :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "POCL_DEVICES"}) {
    if (const std::optional<std::string> value = os::environment(filter))
      evidence.push_back(text("{}='{}' is set, and can hide devices.", filter, *value));
  }
  const auto* match = std::find_if(std::begin(known), std::end(known),
                                   [&](const Hardware& one) { return contains(lower(name), one.platform); });
  if (match == std::end(known))
    return check.fail(evidence, {"Check that its hardware is present and its kernel driver loaded."},
                      Confidence::likely);
  const std::vector<PciGpu> gpus = pci_gpus();
  const bool present =
      std::any_of(gpus.begin(), gpus.end(), [&](const PciGpu& gpu) { return is_among(gpu.vendor, match->vendors); });
  if (!present) evidence.emplace_back("No GPU that it could drive is on the PCI bus.");
  // Mesa's platforms come with a desktop, and stand idle beside the vendor's own driver.
  const bool mesa = match->platform == "rusticl" || match->platform == "clover";
  const bool gpu_served = std::any_of(inventory.devices.begin(), inventory.devices.end(),
                                      [](const Device& device) { return !device.is_cpu(); });
  if (mesa && !inventory.devices.empty() && (!present || gpu_served)) {
    check.notes = {text("{} {} That is harmless here.", join(evidence, " "), match->needs)};
    return;
  }
  check.fail(evidence, {std::string(match->needs)}, Confidence::likely);
}

}  // namespace cldiag::doctor
