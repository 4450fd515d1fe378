#include "watch_result.hpp"

#include <utility>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/symbols.hpp"
#include "cldiag/diagnose/faults.hpp"

namespace cldiag {
namespace {

/// The kernel log and Clang have their say only at the end, so a finding may be new since the processes were counted.
std::vector<Finding> counted_findings(const WatchedRun& run, const Watched& watched,
                                      const std::vector<Suppression>& suppressions, std::set<std::string>& counted) {
  std::vector<Finding> findings = findings_of(watched, suppressions);
  if (run.processes.front().experiment.measurements.contains("processes")) drop_rival_guesses(findings);
  const Lines keys = fault_keys(findings);
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const bool known = run.sightings.contains(keys[i]);
    Sightings& seen = findings[i].seen;
    if (known) {
      seen = counted.insert(keys[i]).second ? run.sightings.at(keys[i]) : Sightings{};
    } else if (run.sightings.contains(watched.own_key)) {
      seen.count = 0;
      seen.add(run.sightings.at(watched.own_key));
    }
  }
  return findings;
}

/// Suppressions hold for remarks too.
Lines arithmetic_remarks(const std::vector<Fact>& facts, const std::vector<Suppression>& suppressions) {
  std::vector<Finding> findings = classify({.facts = facts, .with_bounds = true});
  mark_suppressed(suppressions, findings);
  Lines remarks;
  for (const Finding& finding : findings) {
    if (!finding.suppression.empty()) continue;
    const Place& place = finding.place;
    remarks.push_back(text("Remark, {}{}: {} {}", name_of(finding.cause),
                           place.path_line ? text(" at {}:{}", place.path, *place.path_line) : "",
                           finding.evidence.at(0), finding.evidence.at(1)));
  }
  if (!remarks.empty())
    remarks.emplace_back("To make findings of such remarks, run: cldiag watch --all --numbers -- PROGRAM");
  return remarks;
}

void name_programs_only_where_needed(std::vector<KernelCoverage>& kernels) {
  std::map<std::string, std::set<std::string>> programs;
  for (const KernelCoverage& kernel : kernels) programs[kernel.name].insert(kernel.program);
  for (KernelCoverage& kernel : kernels) {
    if (programs[kernel.name].size() == 1) kernel.program.clear();
  }
}

/// Advice keeps the mangled names, which a shell takes without quotes.
void demangle_kernels(Result& result) {
  const auto rename = [](std::string& name, std::string& symbol) {
    if (readable_kernel(name) != name) symbol = std::exchange(name, readable_kernel(name));
  };
  const auto reword = [](Lines& lines) { std::ranges::transform(lines, lines.begin(), with_readable_kernels); };
  for (std::vector<Finding>* list : {&result.findings, &result.suppressed}) {
    for (Finding& finding : *list) {
      rename(finding.place.kernel, finding.place.symbol);
      reword(finding.evidence);
    }
  }
  for (KernelCoverage& kernel : result.kernels) rename(kernel.name, kernel.symbol);
  for (KernelTiming& timing : result.timings) timing.kernel = readable_kernel(timing.kernel);
  reword(result.remarks);
}

}  // namespace

Result watch_result(const WatchedRun& run, const std::vector<Suppression>& suppressions) {
  const Watched& leading = run.processes.front();
  Result result = make_result("watch", leading.device.id, leading.experiment);
  name_programs_only_where_needed(result.kernels);
  append(result.remarks, arithmetic_remarks(leading.remarks, suppressions));
  FaultList faults;
  std::set<std::string> counted;
  for (const Watched& watched : run.processes) faults.add(counted_findings(run, watched, suppressions, counted));
  std::vector<Finding> all = std::move(faults).take();
  result.findings.clear();
  for (Finding& finding : all) {
    std::vector<Finding>& list = finding.suppression.empty() ? result.findings : result.suppressed;
    if (finding.suppression.empty()) finding.suppression = suppression_for(finding);
    list.push_back(finding);
  }
  for (const Suppression& suppression : suppressions) {
    bool accepts = false;
    for (KernelCoverage& kernel : result.kernels) {
      if (kernel.checked || !accepts_gap(suppression, kernel.name)) continue;
      if (kernel.suppression.empty()) kernel.suppression = suppression.as_written();
      accepts = true;
    }
    const auto matches = [&](const Finding& finding) { return suppresses(suppression, finding); };
    if (!accepts && !run.used_suppressions.contains(suppression.as_written()) &&
        std::none_of(all.begin(), all.end(), matches))
      result.unused_suppressions.push_back(text("{} (line {})", suppression.as_written(), suppression.line));
  }
  demangle_kernels(result);
  if (result.findings.empty()) {
    result.owner.reset();
  } else if (result.outcome == Outcome::ok || !result.suppressed.empty() || shows_known_defect(result)) {
    const Finding& first = result.findings.front();
    result.owner = first.confidence == Confidence::possible ? Owner::unknown : owner_of(first.cause);
    if (result.outcome == Outcome::ok) result.outcome = Outcome::silent;
  }
  return result;
}

std::string why_unchecked(const WatchedRun& run, const Result& result) {
  const Watched& sums = run.processes.front();
  Lines unchecked;
  for (const KernelCoverage& kernel : result.kernels) {
    if (!kernel.checked && kernel.suppression.empty()) add_once(unchecked, kernel.name);
  }
  if (!unchecked.empty()) return text("{} went unchecked, wholly or in part", clipped(listed(unchecked), 400));
  if (sums.experiment.kernels.empty()) return "no kernel was launched";
  if (!run.fallbacks.empty())
    return text("{} launched no kernel after a failed build", clipped(listed(run.fallbacks), 400));
  return sums.unseen_work ? "cldiag did not see all that the processes did" : "";
}

}  // namespace cldiag
