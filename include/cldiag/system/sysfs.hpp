#pragma once

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/device.hpp"

namespace cldiag {

/// The device's folder under /sys/class/drm: by its PCI address, or else the one card of its vendor. May be empty.
std::string drm_card(const Device& device, const std::string& root = "");

struct PciGpu {
  Vendor vendor = Vendor::other;
  std::string description;
};

/// The graphics and compute devices on the PCI bus, with a driver or without.
std::vector<PciGpu> pci_gpus(const std::string& root = "");

/// False in sandboxes that hide it, where an empty list of GPUs proves nothing.
bool pci_bus_visible();

/// Fills `display` and `busy`, and the PCI ids, as far as sysfs tells.
void read_usage(Device& device, const std::string& root = "");

/// The GPU device nodes that exist.
Lines gpu_device_nodes(const std::string& root = "");
/// The version of NVIDIA's loaded kernel module; empty without one.
std::string nvidia_module_version(const std::string& root = "");

}  // namespace cldiag
