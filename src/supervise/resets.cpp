#include "cldiag/supervise/resets.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/this_process.hpp"

namespace cldiag {
namespace {

std::string resets_file() {
  const std::string folder = os::state_folder();
  return folder.empty() ? "" : folder + "/resets";
}

std::vector<double>& resets() {
  static std::vector<double> times = [] {
    std::vector<double> saved;
    for (const std::string& line : words(os::read_setting(resets_file()), '\n')) {
      const double time = parse_quantity(line).value_or(0);
      if (time <= calendar_seconds() && time > calendar_seconds() - 86400) saved.push_back(time);
    }
    return saved;
  }();
  return times;
}

}  // namespace

void remember_reset() {
  resets().push_back(calendar_seconds());
  std::string content;
  for (const double time : resets()) content += text("{:.0f}\n", std::floor(time));
  if (const std::string file = resets_file(); !file.empty()) os::write_file(file, content);
}

double reset_pause(const Watchdog& watchdog, const std::vector<double>& resets, double now) {
  if (!watchdog.reset_limit || !watchdog.reset_window) return 0;
  const auto allowed = static_cast<std::size_t>(std::max(*watchdog.reset_limit - 1, 1));
  if (resets.size() < allowed) return 0;
  return std::max(0.0, resets[resets.size() - allowed] + *watchdog.reset_window + 1 - now);
}

void wait_for_reset_limit(const Device& device) {
  const auto pause = [&] { return reset_pause(device.watchdog, resets(), calendar_seconds()); };
  if (pause() > 0) log::note(text("waiting {} to stay under Windows' limit of GPU resets", duration_text(pause())));
  while (pause() > 0 && !os::interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace cldiag
