#include "hunt/trial.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/compilers.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/whole_run/examination.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::hunt {
namespace {

using replay::PlaybackRunner;

/// Its library lies beside its program, and is seldom registered with the loader.
std::optional<Device> oclgrind() {
  for (const std::string& program : os::llvm_programs("oclgrind")) {
    const std::string prefix = program.substr(0, program.size() - os::file_name(program).size()) + "../lib/";
    for (const char* library : {"oclgrind/liboclgrind-rt-icd.so", "liboclgrind-rt-icd.so"}) {
      if (os::is_file(prefix + library))
        return Device{
            .id = "0:0", .platform = "Oclgrind", .name = "Oclgrind Simulator", .type = "cpu", .icd = prefix + library};
    }
  }
  return std::nullopt;
}

}  // namespace

replay::Playback Trial::run(const recording::Recording& recording, bool is_hasty) const {
  replay::PlaybackPlan plan{device_, RunMode::as_recorded, settings_.timeout};
  if (is_hasty && device_.is_cpu()) {
    plan.timeout = std::min(plan.timeout, 2.0);
    plan.compile_seconds = 4;
  }
  return PlaybackRunner(recording, cache_.path()).run(plan);
}

std::optional<Failure> Trial::failure_in(const recording::Recording& recording, replay::Playback run) {
  const std::uint64_t call = run.failed() ? run.position : replay::first_wrong_call(recording, run);
  if (run.outcome == Outcome::skipped || (!run.failed() && call == 0)) return std::nullopt;
  return Failure{std::move(run), call};
}

// Why the program is not known to be valid; empty if it is.
std::string Trial::doubt(const recording::Recording& recording, const Failure& failure, Lines& evidence) const {
  const PlaybackRunner runner(recording, cache_.path());
  const std::optional<Device> simulator = device_.platform != "Oclgrind" ? oclgrind() : std::nullopt;
  std::vector<Device> checkers = settings_.all_devices;
  move_to_front(checkers, [&](const Device& one) { return one.id != device_.id; });
  if (simulator) checkers.push_back(*simulator);
  move_to_front(checkers, &Device::is_cpu);
  std::string why = "they ran on no device";
  for (const Device& checker : checkers) {
    if (why.empty() || (!checker.is_cpu() && checker.id != device_.id)) continue;
    const replay::Playback checked = runner.run({checker, RunMode::recorded_checked, settings_.timeout});
    if (const std::vector<Finding> faults = replay::program_faults(checked); !faults.empty())
      return text("cldiag's checks find {} in it, so cldiag itself has a defect", name_of(faults.front().cause));
    // Its last call is the one that fails, and the checks have seen all that came before.
    const bool has_seen_all = checked.outcome == Outcome::ok ||
                              (checked.outcome == Outcome::crash && checked.position == failure.call &&
                               recording::Call::parse(recording.calls.back())[recording::Key::call] == failure.call);
    why = has_seen_all ? checked.unchecked : checked.symptom;
  }
  if (!why.empty()) return text("the checks could not clear it: {}", why);
  evidence.emplace_back("The program is valid by construction, and the checks find no fault in it.");
  const replay::Playback simulated = simulator ? runner.run({*simulator, RunMode::as_recorded, settings_.timeout})
                                               : replay::Playback{{.outcome = Outcome::skipped}};
  if (simulated.outcome == Outcome::skipped) return "";
  if (failure_in(recording, simulated) || !simulated.evidence.output.empty())
    return "Oclgrind does not run it as the host expects";
  evidence.emplace_back("Oclgrind gives the expected results, and has no complaint.");
  return "";
}

Result Trial::judge(const recording::Recording& recording, Failure failure, bool may_repeat) const {
  const int runs = !may_repeat ? 0 : failure.run.outcome == Outcome::hang ? 1 : 3;
  Repeats rate{std::max(runs, 1), may_repeat ? 0 : 1};
  for (int i = 0; i < runs; ++i) {
    std::optional<Failure> again = failure_in(recording, run(recording, false));
    if (!again || again->signature() != failure.signature()) continue;
    ++rate.same;
    failure = std::move(*again);
  }
  if (rate.same == 0) return {};
  const PlaybackRunner runner(recording, cache_.path());
  const std::optional<Difference> difference =
      failure.run.failed() ? std::nullopt
                           : replay::wrong_data(recording, runner, device_, failure.call, settings_.timeout);
  Finding finding{Cause::driver_defect, Confidence::likely, {replay::failure_sentence(failure.run, difference, rate)}};
  const std::string why =
      may_repeat ? doubt(recording, failure, finding.evidence) : "it was not run again, since it can hang the GPU";
  if (!why.empty()) {
    finding.cause = Cause::unknown;
    finding.confidence = Confidence::possible;
    finding.evidence.push_back(text("No driver is blamed, since {}.", why));
  }
  Result result =
      replay::result_of(std::move(finding), device_, failure.run.failed() ? failure.run.outcome : Outcome::silent,
                        failure.run.failed() ? failure.run.symptom : "wrong results");
  result.repeats = rate;
  if (failure.run.evidence.crash) result.observed = failure.run.evidence;
  result.findings.front().advice.clear();
  if (result.replay) result.replay->difference = difference;
  return result;
}

}  // namespace cldiag::hunt
