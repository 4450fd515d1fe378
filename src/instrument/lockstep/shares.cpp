#include "instrument/lockstep/shares.hpp"

#include <algorithm>

namespace cldiag::instrument::lockstep {

bool Shares::merge(std::vector<Part>& parts) {
  std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.begin < b.begin; });
  std::vector<Part> merged;
  for (const Part& part : parts) {
    if (merged.empty() || part.begin > merged.back().end) {
      merged.push_back(part);
      continue;
    }
    // The owner of a merged part is that of its end, which is all that a later one can overlap.
    if (part.begin < merged.back().end && part.owner != merged.back().owner) return false;
    merged.back() = {merged.back().begin, std::max(merged.back().end, part.end), part.owner};
  }
  parts = std::move(merged);
  return true;
}

bool Shares::are_apart(const Slopes& groups) const {
  constexpr std::size_t most_parts = 1 << 20;
  std::vector<Part> parts = parts_;
  if (!merge(parts)) return false;
  if (parts.empty() || !slopes_) return true;
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (std::size_t d = 0; d < groups.size(); ++d) {
    if (groups.at(d) > 1) steps.emplace_back(std::abs(slopes_->at(d)), groups.at(d));
  }
  std::sort(steps.begin(), steps.end());
  for (const auto& [step, count] : steps) {
    // Where the groups lie one behind the other, their hull stands for them.
    if (const Part hull{parts.front().begin, parts.back().end}; hull.end - hull.begin <= step) {
      parts = {{hull.begin, hull.end + (count - 1) * step}};
      continue;
    }
    if (static_cast<std::uint64_t>(count) > most_parts / parts.size()) return false;
    std::vector<Part> all;
    for (std::int64_t group = 0; group < count; ++group) {
      for (const Part& part : parts) all.push_back({part.begin + group * step, part.end + group * step, group});
    }
    if (!merge(all)) return false;
    parts = std::move(all);
  }
  return true;
}

}  // namespace cldiag::instrument::lockstep
