#include <algorithm>

#include "cldiag/evidence/experiment.hpp"

namespace cldiag {

void add_timings(std::vector<KernelTiming>& to, const std::vector<KernelTiming>& more) {
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const KernelTiming& known : to) places.emplace(std::pair(known.kernel, known.device), places.size());
  for (const KernelTiming& one : more) {
    const auto [place, is_new] = places.try_emplace({one.kernel, one.device}, to.size());
    if (is_new) {
      to.push_back(one);
      continue;
    }
    KernelTiming& sum = to.at(place->second);
    sum.launches += one.launches;
    sum.timed += one.timed;
    if (one.total_seconds) sum.total_seconds = sum.total_seconds.value_or(0) + *one.total_seconds;
    if (one.longest_seconds > sum.longest_seconds) sum.longest_launch = one.longest_launch;
    sum.longest_seconds = std::max(sum.longest_seconds, one.longest_seconds);
  }
  std::stable_sort(to.begin(), to.end(),
                   [](const KernelTiming& a, const KernelTiming& b) { return a.total_seconds > b.total_seconds; });
}

}  // namespace cldiag
