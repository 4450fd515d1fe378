#include "watch/timings.hpp"

#include <cmath>
#include <span>

#include "cldiag/base/numbers.hpp"

namespace cldiag {

void read_timings(const protocol::Timings& timings, const std::map<std::uint32_t, Device>& devices,
                  std::optional<double> limit, Experiment& experiment) {
  std::vector<KernelTiming> all;
  Lines untimed;
  for (const protocol::KernelTimes& times :
       std::span(timings.kernels).first(std::min<std::size_t>(timings.count, timings.kernels.size()))) {
    if (times.launches == 0) continue;
    const Device device = devices.contains(times.device) ? devices.at(times.device) : Device{};
    KernelTiming& timing =
        all.emplace_back(KernelTiming{times.name.get(), device.name, device.is_cpu(), times.launches});
    if (times.timed > 0 && std::isfinite(times.seconds + times.longest)) {
      timing.timed = times.timed;
      timing.total_seconds = times.seconds * static_cast<double>(times.launches) / static_cast<double>(times.timed);
      timing.longest_seconds = times.longest;
      timing.longest_launch = times.longest_launch;
    }
    if (limit && times.timed + times.timed_with_checks < times.launches) untimed.push_back(timing.kernel);
    if (limit && times.longest_with_checks > *limit && times.longest <= *limit)
      experiment.notes.push_back(
          text("With its checks, kernel '{}' took {}, which does not count. To time it without them, run: cldiag watch "
               "--launch-limit {} -- PROGRAM",
               timing.kernel, duration_text(times.longest_with_checks), number_text(*limit)));
  }
  add_timings(experiment.timings, all);
  if (!untimed.empty())
    experiment.notes.push_back(
        text("The driver gave no time for some launches of {}, so those were not held to --launch-limit.",
             clipped(listed(untimed), 200)));
}

}  // namespace cldiag
