#include "machine_tables.hpp"

#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "markup.hpp"
#include "wording.hpp"

namespace cldiag {

using namespace markup;

std::string system_markdown(const Report& report) {
  const System& system = report.system;
  std::vector<Lines> rows{{"Item", "Value"}};
  const auto add = [&](const std::string& item, const std::string& value) {
    if (!value.empty()) rows.push_back({item, value});
  };
  add("OS", system.os);
  add("Kernel", std::string(trim(system.kernel + " " + system.architecture)));
  add("Kernel command line", system.kernel_command_line);
  add("CPU", system.cpu);
  add("Memory", system.memory_bytes ? bytes_text(*system.memory_bytes) : "");
  for (const std::string& gpu : system.gpus) add("GPU", gpu);
  add("Kernel modules", join(system.modules, ", "));
  add("OpenCL loader", system.loader);
  for (const Driver& driver : system.drivers) {
    add("ICD " + driver.icd.origin,
        join(words(text("{}\n{}\n{}\n{}", driver.path.empty() ? driver.icd.library : driver.path, driver.installed_by,
                        listed(driver.platforms), driver.problem),
                   '\n'),
             "; "));
  }
  add("Kernel log", system.kernel_log_problem.empty() ? "" : "not readable: " + system.kernel_log_problem);
  for (const auto& [name, value] : system.environment) add(name, value.empty() ? "(empty)" : value);
  for (const auto& [name, version] : system.packages) add("Package " + name, version);
  return table(rows) + block(join(system.device_nodes, "\n"));
}

std::string device_markdown(const Device& device, bool is_brief) {
  std::vector<Lines> rows{{"Item", "Value"},
                          {"Name", device.name},
                          {"Platform", device.platform},
                          {"Driver", device.driver},
                          {"Version", device.version},
                          {"Memory", bytes_text(device.memory_bytes)},
                          {"Watchdog", watchdog_text(device.watchdog)},
                          {"Drives a display", std::string(name_of(device.display))}};
  if (!device.pci.empty()) rows.push_back({"PCI address", device.pci});
  Lines properties;
  for (const auto& [key, value] : device.properties)
    is_brief ? properties.push_back(text("{}: {}", key, value)) : rows.push_back({key, value});
  if (!properties.empty()) rows.push_back({"Properties", join(properties, "; ")});
  return table(rows);
}

}  // namespace cldiag
