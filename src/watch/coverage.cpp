#include "watch/coverage.hpp"

#include <algorithm>
#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/symbols.hpp"
#include "cldiag/os/patterns.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag {
namespace {

using Gap = protocol::CoverageGap::Kind;

bool has_gap(const Experiment& experiment, Gap gap) {
  return is_among(describe::gap_text(gap), experiment.not_covered);
}

std::string coverage_sentence(const WatchSettings& settings, const Experiment& experiment) {
  Lines checked{"the host's calls", "host pointers into known blocks"};
  Lines unchecked;
  std::set<std::pair<std::string, std::string>> all;
  std::set<std::pair<std::string, std::string>> incomplete;
  for (const KernelCoverage& kernel : experiment.kernels) {
    all.insert(kernel.identity());
    if (!kernel.checked) incomplete.insert(kernel.identity());
  }
  (settings.guards ? checked : unchecked).emplace_back("writes just outside buffers");
  const protocol::KernelChecks& checks = settings.checks;
  Lines kinds{"bounds"};
  if (checks.races) append(kinds, {"races", "barriers"});
  if (checks.uninitialised) kinds.emplace_back("uninitialised reads");
  if (checks.reals && !has_gap(experiment, Gap::arithmetic) && !has_gap(experiment, Gap::fused_arithmetic))
    kinds.emplace_back("arithmetic");
  if (checks.any() && all.size() > incomplete.size())
    checked.push_back(text("all accesses of {} ({})",
                           counted(static_cast<double>(all.size() - incomplete.size()), "kernel"), join(kinds, ", ")));
  if (!incomplete.empty())
    unchecked.push_back(text("some or all accesses of {}", counted(static_cast<double>(incomplete.size()), "kernel")));
  if (!checks.any()) unchecked.emplace_back("the accesses inside kernels (add --all)");
  Lines off;
  if (checks.any() && !checks.races) append(off, {"races", "barriers"});
  if (checks.any() && !checks.uninitialised) off.emplace_back("uninitialised reads");
  if (checks.any() && !checks.reals) off.emplace_back("arithmetic");
  if (!off.empty()) unchecked.push_back(listed(off) + " (add --all)");
  if (!experiment.not_covered.empty()) unchecked.emplace_back("the gaps listed here");
  return text("Checked: {}.{}", listed(checked),
              unchecked.empty() ? "" : text(" Not checked: {}.", join(unchecked, "; ")));
}

}  // namespace

void add_coverage(const WatchSettings& settings, Experiment& experiment) {
  if (has_gap(experiment, Gap::fused_arithmetic))
    std::erase(experiment.not_covered, describe::gap_text(Gap::arithmetic));
  if (!settings.guards && settings.recording.folder.empty())
    experiment.not_covered.emplace_back("Guard zones were off.");
  // The next step after `record` is `replay`, which has all checks.
  if (settings.recording.folder.empty()) experiment.coverage = coverage_sentence(settings, experiment);
  for (const std::string& pattern : settings.checks.any() ? settings.kernels : Lines{}) {
    const auto matches = [&](const KernelCoverage& kernel) {
      return os::matches(pattern, kernel.name) || os::matches(pattern, readable_kernel(kernel.name));
    };
    if (std::none_of(experiment.kernels.begin(), experiment.kernels.end(), matches))
      experiment.notes.push_back(text("Warning: --kernel '{}' matches no kernel that was launched.", pattern));
  }
}

}  // namespace cldiag
