#include "cldiag/system/nvidia_smi.hpp"

#include <algorithm>

#include "cldiag/base/numbers.hpp"
#include "cldiag/os/tools.hpp"

namespace cldiag {

void apply_nvidia_smi(Device& device, std::string_view gpus, std::string_view programs) {
  if (device.pci.empty()) return;
  for (const std::string& row : words(gpus, '\n')) {
    const Lines cells = words(lower(row), ',');
    if (cells.size() < 3 || !cells[0].ends_with(device.pci)) continue;
    if (cells[1] == "enabled") device.display = Answer::yes;
    if (cells[1] == "disabled" && device.display == Answer::unknown) device.display = Answer::no;
    const std::optional<std::int64_t> load = leading_integer(cells[2]);
    if (load) device.busy = Answer::no;
    // The load is an average that lags, so a program that has just ended still shows in it: go by the programs.
    if (contains(lower(programs), device.pci) || load >= 50) device.busy = Answer::yes;
  }
}

void ask_nvidia_smi(std::vector<Device>& devices) {
  const auto wanted = [](const Device& device) { return device.vendor == Vendor::nvidia && !device.pci.empty(); };
  if (std::none_of(devices.begin(), devices.end(), wanted)) return;
  const auto query = [](const std::string& what) {
    return os::tool_output({"nvidia-smi", what, "--format=csv,noheader,nounits"}).value_or("");
  };
  const std::string gpus = query("--query-gpu=pci.bus_id,display_active,utilization.gpu");
  const std::string programs = gpus.empty() ? "" : query("--query-compute-apps=gpu_bus_id");
  for (Device& device : devices) apply_nvidia_smi(device, gpus, programs);
}

}  // namespace cldiag
