#include "tally.hpp"

#include "cldiag/base/codes.hpp"
#include "cldiag/diagnose/faults.hpp"

namespace cldiag {

void Tally::add_sums(const Watched& process) {
  const Experiment& experiment = process.experiment;
  ++processes_;
  failures_ += experiment.evidence.failed() ? 1 : 0;
  launches_ += experiment.measurements.at("launches");
  unseen_work_ = unseen_work_ || process.unseen_work;
  for (const std::string& gap : experiment.not_covered) add_once(gaps_, gap);
  constexpr std::size_t most_notes = 100;
  for (const std::string& note : experiment.evidence.failed() ? Lines{} : experiment.notes) {
    if (notes_.size() < most_notes) add_once(notes_, note);
  }
  for (const KernelCoverage& kernel : experiment.kernels)
    kernels_.try_emplace({kernel.identity(), kernel.checked, kernel.reason}, kernel);
  add_timings(timings_, experiment.timings);
  for (const std::string& extension : process.missing_extensions) add_once(missing_extensions_, extension);
  for (const Fact& remark : process.remarks) {
    const Place& place = remark.place;
    if (remarks_.size() < most_notes && remarked_.insert(text("{}\n{}", place.kernel, place.source)).second)
      remarks_.push_back(remark);
  }
  const auto is_build = [](const CallError& error) { return error.code == CL_BUILD_PROGRAM_FAILURE; };
  if (experiment.measurements.at("launches") == 0 &&
      std::any_of(experiment.refused.begin(), experiment.refused.end(), is_build))
    add_once(run_.fallbacks, process.process.name);
}

bool Tally::note_sighting(const std::string& key, const Sightings& seen) {
  constexpr std::size_t most_faults = 5000;
  const bool is_new = !run_.sightings.contains(key);
  if (is_new && run_.sightings.size() >= most_faults) {
    add_once(gaps_, text("After {} different faults, further ones were left out.", most_faults));
    return false;
  }
  run_.sightings[key].add(seen);
  return is_new;
}

void Tally::add(Watched process, const Lines& questions) {
  add_sums(process);
  const std::vector<Finding> findings = findings_of(process, suppressions_);
  const Lines keys = fault_keys(findings);
  Gravity gravity = !questions.empty()                ? Gravity::questionable
                    : process.experiment.enqueues > 0 ? Gravity::working
                                                      : Gravity::idle;
  for (const std::string& key : questions) {
    if (note_sighting(key, {1, {process.process}}) && process.own_key.empty()) process.own_key = key;
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (note_sighting(keys[i], findings[i].seen) && process.own_key.empty()) process.own_key = keys[i];
    gravity = std::max(gravity, findings[i].suppression.empty() ? Gravity::troubled : Gravity::suppressed);
    for (const Suppression& suppression : suppressions_) {
      if (suppresses(suppression, findings[i])) run_.used_suppressions.insert(suppression.as_written());
    }
  }
  if (gravity > gravest_) {
    gravest_ = gravity;
    std::swap(process, run_.processes.front());
  }
  if (!process.own_key.empty()) run_.processes.push_back(std::move(process));
}

WatchedRun Tally::total() const {
  WatchedRun run = run_;
  run.saw_calls = processes_ > 0;
  run.processes.front().unseen_work = unseen_work_;
  Experiment& experiment = run.processes.front().experiment;
  experiment.not_covered = gaps_;
  experiment.timings = timings_;
  run.processes.front().remarks = remarks_;
  run.processes.front().missing_extensions = missing_extensions_;
  for (const std::string& note : notes_) add_once(experiment.notes, note);
  experiment.kernels.clear();
  for (const auto& [key, kernel] : kernels_) experiment.kernels.push_back(kernel);
  experiment.measurements["launches"] = launches_;
  if (processes_ > 1) experiment.measurements["processes"] = processes_;
  if (processes_ > 1 && !run_.fallbacks.empty())
    experiment.notes.push_back(text("In {}, a build failed and no kernel was launched, so nothing was checked there.",
                                    clipped(listed(run_.fallbacks), 400)));
  return run;
}

}  // namespace cldiag
