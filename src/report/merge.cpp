#include "cldiag/report/merge.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

constexpr std::size_t most_merged_faults = 100'000;
constexpr std::size_t most_merged_remarks = 200;

int merge_rank(const Result& result) {
  return !result.findings.empty() ? 2 : result.outcome != Outcome::skipped ? 1 : 0;
}

}  // namespace

// Each machine counts its devices from 0:0.
void Merger::add_devices(Report& report) {
  Result& result = report.results.front();
  const std::string own = result.device;
  for (Device& device : report.devices) {
    const auto [known, is_new] = device_ids_.try_emplace(device_title(device), text("{}:0", devices_.size()));
    if (device.id == own) result.device = known->second;
    device.id = known->second;
    if (is_new) devices_.push_back(device);
  }
}

void Merger::add_findings(Report& report) {
  Result& result = report.results.front();
  if (!measured(result, "processes")) drop_rival_guesses(result.findings);
  for (Finding& finding : result.findings) {
    // An older release's findings name no process.
    finding.seen.count = std::max<std::uint64_t>(finding.seen.count, 1);
    if (const Device* device = device_of(report, result); device != nullptr && finding.seen.devices.empty())
      finding.seen.devices = {device_title(*device)};
  }
  findings_.add(result.findings);
  suppressed_.add(result.suppressed);
  if (findings_.size() + suppressed_.size() > most_merged_faults)
    throw Refusal(text("they hold more than the limit of {} different faults", count_text(most_merged_faults)));
}

void Merger::add_coverage(const Result& result) {
  for (const std::string& gap : result.not_covered) {
    if (gaps_.insert(gap).second) sums_.not_covered.push_back(gap);
  }
  for (const KernelCoverage& kernel : result.kernels) {
    if (kernels_.emplace(kernel.name + kernel.program, kernel.checked, kernel.reason).second)
      sums_.kernels.push_back(kernel);
  }
  if (sums_.coverage.empty()) sums_.coverage = result.coverage;
  if (!result.coverage.empty() && result.coverage != sums_.coverage)
    sums_.coverage = "The runs differ in what was checked, which each one's own report says.";
  if (sums_.unchecked.empty()) sums_.unchecked = result.unchecked;
}

void Merger::add(Report report) {
  add_devices(report);
  add_findings(report);
  const Result& result = report.results.front();
  add_coverage(result);
  add_timings(sums_.timings, result.timings);
  for (const std::string& remark : result.remarks) {
    if (sums_.remarks.size() < most_merged_remarks) add_once(sums_.remarks, remark);
  }
  ++sums_.measurements["runs"];
  sums_.measurements["launches"] += measured(result, "launches").value_or(0);
  if (const auto programs = measured(result, "programs")) sums_.measurements["programs"] += *programs;
  sums_.measurements["processes"] += measured(result, "processes").value_or(result.outcome == Outcome::skipped ? 0 : 1);
  existing_files_.insert(report.existing_files.begin(), report.existing_files.end());
  if (!report.date.empty()) dates_.insert(report.date);
  if (sums_.exit_status.value_or(0) == 0 && result.exit_status) sums_.exit_status = result.exit_status;
  interrupted_ = interrupted_ || report.interrupted;
  if (result.outcome == Outcome::skipped) {
    ++unseen_runs_;
    unseen_.insert(result.reason);
  } else {
    Lines& unused =
        unused_suppressions_ ? *unused_suppressions_ : unused_suppressions_.emplace(result.unused_suppressions);
    const std::set<std::string_view> also_unused(result.unused_suppressions.begin(), result.unused_suppressions.end());
    std::erase_if(unused, [&](const std::string& line) { return !also_unused.contains(line); });
  }
  if (!leading_ || merge_rank(result) > merge_rank(leading_->results.front())) leading_ = std::move(report);
}

Report Merger::merged() && {
  Report report = std::move(leading_).value_or(Report{});
  report.devices = devices_;
  report.interrupted = interrupted_;
  report.existing_files.assign(existing_files_.begin(), existing_files_.end());
  Result& result = report.results.at(0);
  result.interrupted = interrupted_;
  result.findings = std::move(findings_).take();
  result.suppressed = std::move(suppressed_).take();
  result.measurements = sums_.measurements;
  result.not_covered = sums_.not_covered;
  result.kernels = sums_.kernels;
  result.timings = sums_.timings;
  result.remarks = sums_.remarks;
  result.coverage = sums_.coverage;
  result.unchecked = sums_.unchecked;
  result.exit_status = sums_.exit_status;
  result.unused_suppressions = unused_suppressions_.value_or(Lines{});
  if (unseen_runs_ > 0) result.measurements["runs_without_result"] = unseen_runs_;
  if (unseen_runs_ > 0)
    result.not_covered.push_back(
        text("{} gave no result: {}.", counted(unseen_runs_, "run"), join({unseen_.begin(), unseen_.end()}, "; ")));
  report.notes.push_back(
      text("This report merges {}. Its system is that of one of them.", counted(sums_.measurements.at("runs"), "run")));
  if (dates_.size() > 1)
    report.notes.push_back(text("The runs date from {} to {}.", *dates_.begin(), *dates_.rbegin()));
  return report;
}

}  // namespace cldiag
