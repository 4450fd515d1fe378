#include "cldiag/system/sysfs.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag {
namespace {

Vendor vendor_at(const std::string& folder) {
  return vendor_with(leading_integer(os::read_setting(folder + "/vendor"), 16).value_or(0));
}

}  // namespace

std::string drm_card(const Device& device, const std::string& root) {
  Lines matches;
  for (const std::string& card : os::list_folder(root + "/sys/class/drm", "card")) {
    if (contains(os::file_name(card), "-")) continue;  // a connector
    if (device.pci.empty() ? device.vendor != Vendor::other && vendor_at(card + "/device") == device.vendor
                           : os::file_name(os::real_path(card + "/device")) == device.pci) {
      matches.push_back(card);
    }
  }
  return matches.size() == 1 ? matches.front() : "";
}

std::vector<PciGpu> pci_gpus(const std::string& root) {
  std::vector<PciGpu> gpus;
  for (const std::string& folder : os::list_folder(root + "/sys/bus/pci/devices")) {
    const auto value = [&](const char* name) {
      return replaced(os::read_setting(text("{}/{}", folder, name)), "0x", "");
    };
    if (!value("class").starts_with("03") && !value("class").starts_with("12")) continue;
    const std::string module =
        os::exists(folder + "/driver") ? os::file_name(os::real_path(folder + "/driver")) : "none";
    const std::string link = value("current_link_speed");
    gpus.push_back(
        {vendor_at(folder),
         text("{}: ids {}:{}, subsystem {}:{}, revision {}, kernel driver {}{}", os::file_name(folder), value("vendor"),
              value("device"), value("subsystem_vendor"), value("subsystem_device"), value("revision"), module,
              link.empty() ? "" : text(", link {} x{}", link, value("current_link_width")))});
  }
  return gpus;
}

bool pci_bus_visible() { return !os::list_folder("/sys/bus/pci/devices").empty(); }

void read_usage(Device& device, const std::string& root) {
  if (device.is_cpu()) {
    device.display = Answer::no;
    return;
  }
  const std::string card = drm_card(device, root);
  if (card.empty() && device.pci.empty()) return;
  const std::string folder = card.empty() ? root + "/sys/bus/pci/devices/" + device.pci : card + "/device";
  if (const std::string id = os::read_setting(folder + "/device"); !id.empty()) {
    device.properties["pci_ids"] = replaced(os::read_setting(folder + "/vendor") + ":" + id, "0x", "");
  }
  // Classes 0x0302 and 0x12 are compute devices, with no outputs.
  const std::string kind = os::read_setting(folder + "/class");
  if (kind.starts_with("0x0302") || kind.starts_with("0x12")) device.display = Answer::no;
  for (const std::string& connector : card.empty() ? Lines{} : os::list_folder(card, os::file_name(card) + "-")) {
    const std::string status = os::read_setting(connector + "/status");
    if (status == "connected") device.display = Answer::yes;
    if (status == "disconnected" && device.display == Answer::unknown) device.display = Answer::no;
  }
  if (const std::optional<std::int64_t> load = leading_integer(os::read_setting(folder + "/gpu_busy_percent"))) {
    device.busy = *load >= 10 ? Answer::yes : Answer::no;
  }
}

Lines gpu_device_nodes(const std::string& root) {
  Lines nodes = os::list_folder(root + "/dev/dri", "renderD");
  for (const std::string_view prefix : {"kfd", "nvidia"}) {
    for (const std::string& node : os::list_folder(root + "/dev", prefix)) {
      if (!os::is_folder(node) && !contains(node, "nvswitch") && !contains(node, "modeset")) nodes.push_back(node);
    }
  }
  return nodes;
}

std::string nvidia_module_version(const std::string& root) {
  for (const std::string& word :
       words(between(os::read_setting(root + "/proc/driver/nvidia/version"), "NVRM version:", "\n"))) {
    if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos) return word;
  }
  return "";
}

}  // namespace cldiag
