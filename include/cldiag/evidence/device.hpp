#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cldiag/base/names.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag {

enum class Answer { unknown, no, yes };
constexpr auto names(Answer /*tag*/) { return name_list("unknown", "no", "yes"); }

enum class Vendor { other, nvidia, amd, intel };
constexpr auto names(Vendor /*tag*/) { return name_list("other", "nvidia", "amd", "intel"); }

constexpr Vendor vendor_with(std::int64_t pci_id) {
  if (pci_id == 0x10de) return Vendor::nvidia;
  if (pci_id == 0x1002) return Vendor::amd;
  return pci_id == 0x8086 ? Vendor::intel : Vendor::other;
}

/// The shortest limit of any known watchdog is i915's preemption timeout, 0.64 s by default.
constexpr double shortest_watchdog = 0.6;

struct Watchdog {
  Answer present = Answer::unknown;
  std::optional<double> seconds;   ///< Only where the system states it.
  std::string source;              ///< Where this was read, or why it could not be.
  bool crashes_system = false;     ///< A reset would stop Windows (TdrLevel 1).
  std::optional<int> reset_limit;  ///< More resets than this within `reset_window` seconds stop Windows.
  std::optional<double> reset_window;
};

/// The seconds that no launch may come near; 0 without a watchdog. Where the system does not tell whether there is one,
/// it is the default of Windows and of amdgpu.
inline double assumed_limit(const Watchdog& watchdog) {
  if (watchdog.present == Answer::no) return 0;
  return watchdog.seconds.value_or(watchdog.present == Answer::yes ? shortest_watchdog : 2);
}

struct Device {
  std::string id;  ///< "P:D"
  std::string platform;
  std::string name;
  std::string driver;
  std::string version;
  std::string type;  ///< gpu, cpu, accelerator or other
  Vendor vendor = Vendor::other;
  std::string icd;  ///< The library that the loader opens; empty where the system's list is used as it is.
  std::string pci;  ///< "0000:01:00.0"
  double memory_bytes = 0;
  bool shares_host_memory = false;
  Watchdog watchdog;
  Answer display = Answer::unknown;
  Answer busy = Answer::unknown;
  std::map<std::string, std::string> properties;
  Lines extensions;  ///< Reports leave them out.

  bool is_cpu() const { return type == "cpu"; }
};

/// From the domain, the bus, the device and the function.
inline std::string pci_text(const std::array<std::uint32_t, 4>& parts) {
  return text("{:04x}:{:02x}:{:02x}.{:x}", parts[0], parts[1], parts[2], parts[3]);
}

/// This device ends a work-item's loops early, without an error.
constexpr bool is_llvmpipe(std::string_view device_name) { return device_name.starts_with("llvmpipe"); }

/// One entry in the loader's list of drivers.
struct Icd {
  std::string origin;  ///< The .icd file or the environment variable that names it.
  std::string library;
};

}  // namespace cldiag
