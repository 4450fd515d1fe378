#include "watch_details.hpp"

#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/symbols.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/evidence/values.hpp"

namespace cldiag {
namespace {

std::string pending_text(const PendingLaunch& pending) {
  const std::uint64_t first = pending.launch.number;
  return text("In flight, {}: {}.",
              first == pending.last ? text("launch {}", first) : text("launches {} to {}", first, pending.last),
              with_readable_kernels(launch_text(pending.launch)));
}

Lines coverage_lines(const std::vector<KernelCoverage>& kernels) {
  std::map<std::pair<bool, std::string>, Lines> unchecked;
  std::map<std::pair<std::string, std::string>, bool> wholly_checked;
  Lines advice;
  std::set<std::string> advised;
  for (const KernelCoverage& kernel : kernels) {
    bool& whole = wholly_checked.try_emplace(kernel.identity(), true).first->second;
    whole = whole && kernel.checked;
    if (!kernel.checked)
      add_once(unchecked[{kernel.partly_checked, kernel.reason}],
               kernel.name + (kernel.suppression.empty() ? "" : " (accepted)"));
    if (!kernel.advice.empty() && advised.insert(kernel.advice).second) advice.push_back(kernel.advice);
  }
  if (kernels.empty()) return {};
  const auto checked =
      std::count_if(wholly_checked.begin(), wholly_checked.end(), [](const auto& entry) { return entry.second; });
  Lines lines{text("cldiag checked {} of {}.", count_text(static_cast<double>(checked)),
                   counted(static_cast<double>(wholly_checked.size()), "kernel"))};
  for (const auto& [why, names] : unchecked) {
    const std::string which = clipped(listed(names), 400);
    lines.push_back(why.first ? text("Checked only in part: {}. Left out: {}.", which, why.second)
                              : text("Not checked, and so not known to be clean: {}, since {}.", which, why.second));
  }
  append(lines, advice);
  return lines;
}

std::string timing_text(const KernelTiming& timing) {
  const std::string start = text("Kernel '{}' had {}", timing.kernel, counted(timing.launches, "launch", "launches"));
  if (!timing.total_seconds) return start + ", whose time is not known.";
  const auto time = [](double seconds) {
    return seconds < 0.01 ? text("{:.3g} ms", 1000 * seconds) : duration_text(seconds);
  };
  if (timing.launches == 1) return text("{}, which took {} on the device.", start, time(*timing.total_seconds));
  const bool is_sample = timing.timed < timing.launches;
  return text("{}, which took {}{} on the device. The longest{} took {}.", start, is_sample ? "about " : "",
              time(*timing.total_seconds), is_sample ? text(" of {} timed", count_text(timing.timed)) : "",
              time(timing.longest_seconds.value_or(0)));
}

}  // namespace

Lines watch_lines(const Result& result, bool is_brief) {
  Lines lines;
  constexpr std::size_t most = 8;
  const bool states_coverage = result.findings.empty() && !result.coverage.empty();
  if (states_coverage) lines.push_back(result.coverage);
  for (std::size_t i = 0; i < result.launches.size() && i < most; ++i)
    lines.push_back(pending_text(result.launches[i]));
  if (result.launches.size() > most)
    lines.push_back(text("{} more were in flight; a JSON report lists them, and --sync names exactly one.",
                         result.launches.size() - most));
  Lines refused;
  for (std::size_t i = 0; i < result.refused.size() && i < most; ++i) refused.push_back(error_text(result.refused[i]));
  if (result.refused.size() > most) refused.push_back(text("{} more", result.refused.size() - most));
  if (!refused.empty()) lines.push_back(text("Refused calls: {}.", join(refused, "; ")));
  for (std::size_t i = 0; i < result.refused.size() && i < most; ++i) {
    for (const std::string& line : words(result.refused[i].why, '\n')) {
      const bool told = !result.findings.empty() && is_among(line, result.findings.front().evidence);
      if (!told) lines.push_back(text("{}: {}", result.refused[i].call, line));
    }
  }

  const Lines kernels = coverage_lines(result.kernels);
  if (!is_brief || !states_coverage || kernels.size() > 1) append(lines, kernels);
  const Lines& gaps = result.not_covered;
  for (std::size_t i = 0; i < gaps.size() && (i == 0 || !is_brief); ++i) {
    lines.push_back(text("Not covered: {}{}", gaps[is_brief ? gaps.size() - 1 : i],
                         is_brief && gaps.size() > 1 ? text(" -v lists {} more.", gaps.size() - 1) : ""));
  }
  for (std::size_t i = 0; i < result.timings.size() && i < (!is_brief ? 200 : result.findings.empty() ? 3 : 0); ++i) {
    if (result.timings[i].total_seconds || !is_brief) lines.push_back(timing_text(result.timings[i]));
  }
  for (const Finding& finding : result.suppressed) {
    lines.push_back(
        text("Suppressed by {}{}{}: {}", finding.suppression,
             finding.place.path_line ? text(", at {}:{}", finding.place.path, *finding.place.path_line) : "",
             finding.seen.count > 1 ? text(", in {} processes", count_text(finding.seen.count)) : "",
             finding.evidence.empty() ? "" : finding.evidence.front()));
  }
  constexpr std::size_t most_unused = 100;
  for (std::size_t i = 0; i < result.unused_suppressions.size() && i < most_unused; ++i)
    lines.push_back("This suppression matched nothing: " + result.unused_suppressions[i]);
  if (result.unused_suppressions.size() > most_unused)
    lines.push_back(text("{} more matched nothing; a JSON report lists them.",
                         count_text(result.unused_suppressions.size() - most_unused)));
  if (!result.unchecked.empty()) lines.push_back(text("--require-checked fails the run, since {}.", result.unchecked));
  return lines;
}

}  // namespace cldiag
