#include "device_notes.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag {

bool has_long_launch(const std::vector<KernelTiming>& timings) {
  return std::ranges::any_of(
      timings, [](const KernelTiming& one) { return !one.on_cpu && one.longest_seconds > shortest_watchdog / 2; });
}

Lines watchdog_remarks(const std::vector<KernelTiming>& timings, const std::vector<Device>& devices,
                       std::optional<double> stated_watchdog) {
  constexpr double desktop_limit = 2;
  constexpr std::size_t most_remarks = 5;
  Lines remarks;
  for (const KernelTiming& timing : timings) {
    const auto device = std::ranges::find(devices, timing.device, &Device::name);
    const Watchdog watchdog = device != devices.end() ? device->watchdog : Watchdog{};
    const double limit = stated_watchdog.value_or(watchdog.present == Answer::yes ? watchdog.seconds.value_or(0) : 0);
    const double seconds = timing.longest_seconds.value_or(0);
    const bool is_watched = !stated_watchdog && watchdog.present == Answer::yes;
    const bool is_near =
        limit > 0 ? seconds > limit / 2 : !timing.on_cpu && seconds > desktop_limit / (is_watched ? 2 : 1);
    if (!is_near || remarks.size() >= most_remarks) continue;
    remarks.push_back(text(
        "Launch {}, of kernel '{}', took {}. {}", timing.longest_launch.value_or(0), timing.kernel,
        duration_text(seconds),
        limit > 0 ? text("That is more than half of the {} that this device's watchdog allows.", duration_text(limit))
        : is_watched ? "This device has a watchdog, whose limit may be as low as 2 s."
                     : "On a Windows desktop, the watchdog ends a launch after 2 s."));
  }
  return remarks;
}

std::string devices_with(const std::string& extension, const std::vector<Device>& devices) {
  Lines names;
  for (const Device& device : devices) {
    if (is_among(extension, device.extensions))
      names.push_back(text("{} ({}, {})", device.id, device.name, device.platform));
  }
  if (names.empty()) return text("No device here has {}.", extension);
  return text("Of the devices here, {} {} {}.", listed(names), names.size() > 1 ? "have" : "has", extension);
}

}  // namespace cldiag
