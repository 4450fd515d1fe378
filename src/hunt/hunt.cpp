#include "cldiag/hunt/hunt.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/triggers.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "hunt/kernel_generator.hpp"
#include "hunt/kernel_reducer.hpp"
#include "hunt/programs.hpp"
#include "hunt/trial.hpp"
#include "replay/whole_run/call_reducer.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::hunt {
namespace {

using recording::Recording;

constexpr std::size_t kernels_in_build = 8;
constexpr std::size_t commands_in_program = 150;
constexpr double longest_reduction = 150;

/// Of its last calls, the most specific first.
Lines triggers_in(const Recording& recording) {
  Lines all;
  recording::walk(recording.calls, [&](const recording::Call& call, const recording::Objects& objects) {
    const Lines own = recording::triggers_of(call, objects);
    all.insert(all.begin(), own.begin(), own.end());
    return true;
  });
  move_to_front(all, [](const std::string& trigger) { return contains(trigger, ' '); });
  return all;
}

class DeviceHunt {
 public:
  DeviceHunt(const Settings& settings, const Device& device, double deadline, Result& total)
      : settings_(settings), trial_(settings, device), device_(trial_.device()), deadline_(deadline), total_(total) {}

  void run(Consent& consent) {
    const FreezeNote note(text("a hunt on {} {}", device_.id, printable(device_.name)));
    if (!settings_.ignores_known) steer_round_known(consent);
    Progress progress(text("hunting on {}", device_.id));
    for (std::size_t round = 0; goes_on(); ++round) {
      const Kind kind = settings_.kinds[round % settings_.kinds.size()];
      kind == Kind::commands ? try_commands() : try_kernels(kind == Kind::straight);
      progress.update(programs_, 0);
    }
    total_.measurements["programs"] += static_cast<double>(programs_);
    total_.measurements["programs_not_run"] += static_cast<double>(next_ - programs_);
  }

 private:
  bool in_time() const { return now_seconds() < deadline_ && !os::interrupted(); }
  bool goes_on() const { return in_time() && !has_stopped_ && next_ < settings_.most_programs; }

  void steer_round_known(Consent& consent) {
    Lines names;
    for (const Result& result :
         replay::run_known_defects(known_defects(), device_, {.runs = 1, .timeout = settings_.timeout}, consent)) {
      if (result.findings.empty()) continue;
      const KnownDefect& defect = *find_known_defect(result.name);
      names.push_back(defect.name);
      avoided_.insert(defect.triggers.begin(), defect.triggers.end());
      total_.findings.push_back(result.findings.front());
    }
    if (!names.empty())
      total_.notes.push_back(text("On {}, the programs steer round the known defects {}.", device_.id, listed(names)));
  }

  /// A GPU that has hung or lost its context may take the machine with it next time.
  bool ends_hunt(const Failure& failure) {
    if (device_.is_cpu() || failure.run.outcome == Outcome::crash || !failure.run.failed()) return false;
    total_.notes.push_back(text("The hunt on {} stopped at its first hang or lost device.", device_.id));
    return has_stopped_ = true;
  }

  void note_refusal(const replay::Playback& run) {
    if (run.outcome != Outcome::skipped || os::interrupted()) return;
    if (refusals_++ == 0) total_.notes.push_back(text("{} did not run some programs: {}.", device_.id, run.symptom));
    constexpr int most_refusals = 20;
    has_stopped_ = has_stopped_ || (programs_ == 0 && refusals_ >= most_refusals);
  }

  void try_commands() {
    const std::uint64_t number = next_++;
    const Recording program = random_commands({settings_.seed, number}, commands_in_program, avoided_);
    const replay::Playback run = trial_.run(program);
    if (contains(run.symptom, "shared virtual memory")) return void(avoided_.insert("blocks"));
    if (run.outcome == Outcome::skipped && contains(run.symptom, "clCreateImage"))
      return void(avoided_.insert("images"));
    note_refusal(run);
    programs_ += run.outcome != Outcome::skipped ? 1 : 0;
    const std::optional<Failure> failure = Trial::failure_in(program, run);
    if (!failure) return;
    if (ends_hunt(*failure)) return report(number, program, *failure, {});
    log::note(text("program {} gives {} on {}. Reducing it.", number, failure->signature(), device_.id));
    replay::CallReducer reducer(program,
                                {device_, run.signature(), 1, std::nullopt, device_.is_cpu() ? 2 : settings_.timeout,
                                 std::min(deadline_, now_seconds() + longest_reduction)},
                                [](const Recording& /*best*/) {});
    const bool is_reduced = reducer.confirm(failure->call, std::nullopt);
    if (is_reduced) reducer.run();
    const Recording& small = is_reduced ? reducer.best() : program;
    report(number, small, *failure, is_reduced ? triggers_in(small) : Lines{});
  }

  void try_kernels(bool is_straight) {
    const std::uint64_t first = next_;
    std::vector<Kernel> kernels;
    while (kernels.size() < kernels_in_build && next_ < settings_.most_programs)
      kernels.push_back(random_kernel({settings_.seed, next_++}, is_straight, avoided_));
    const Recording all = recording_of(kernels);
    const replay::Playback run = trial_.run(all);
    note_refusal(run);
    programs_ += run.received.size() + (run.failed() ? 1 : 0);
    std::set<std::size_t> suspects;
    for (const std::uint64_t call : replay::wrong_calls(all, run)) suspects.insert(kernel_of_call(call).value_or(0));
    const std::optional<std::size_t> failing = kernel_of_call(run.position);
    for (std::size_t i = 0; run.failed() && i < kernels.size(); ++i) {
      if (!failing || failing == i) suspects.insert(i);
    }
    if (run.failed() && ends_hunt({run}))
      return report(first + failing.value_or(0), failing ? recording_of({&kernels.at(*failing), 1}) : all, {run}, {});
    for (const std::size_t i : suspects) examine(first + i, kernels[i]);
  }

  std::optional<Failure> failure_of(const Kernel& kernel) const {
    const Recording alone = recording_of({&kernel, 1});
    return Trial::failure_in(alone, trial_.run(alone));
  }

  void examine(std::uint64_t number, const Kernel& kernel) {
    const auto is_avoided = [&](const std::string& feature) { return avoided_.contains(feature); };
    // An earlier kernel of its build may have shown its cause.
    if (!in_time() || has_stopped_ || std::ranges::any_of(features_of(kernel), is_avoided)) return;
    const std::optional<Failure> failure = failure_of(kernel);
    if (!failure) return;
    if (ends_hunt(*failure)) return report(number, recording_of({&kernel, 1}), *failure, {});
    log::note(text("program {} gives {} on {}. Reducing it.", number, failure->signature(), device_.id));
    const double limit = now_seconds() + longest_reduction;
    const Kernel small = reduced(kernel, [&](const Kernel& candidate) {
      if (!in_time() || now_seconds() > limit || has_stopped_) return false;
      const std::optional<Failure> again = failure_of(candidate);
      return again && !ends_hunt(*again) && again->signature() == failure->signature();
    });
    const Lines features = features_of(small);
    report(number, recording_of({&small, 1}), *failure, features, telling_features(features));
  }

  /// False unless an earlier program failed in the same way, and could not lose one of these features either.
  bool add_to_earlier(const Failure& failure, const Lines& telling, const std::string& folder) {
    for (const std::string& feature : telling) {
      const auto earlier = finding_with_.find({failure.signature(), feature});
      if (earlier == finding_with_.end()) continue;
      avoided_.insert(feature);
      total_.findings.at(earlier->second)
          .evidence.push_back(text("The program in {} fails in the same way and needs '{}' too, so it probably has the "
                                   "same cause. Later programs leave that out.",
                                   os::typed_path(folder), feature));
      return true;
    }
    for (const std::string& feature : telling) finding_with_[{failure.signature(), feature}] = total_.findings.size();
    return false;
  }

  /// `features` are empty for a program that was not reduced.
  void report(std::uint64_t number, Recording program, const Failure& failure, const Lines& features,
              const Lines& telling = {}) {
    const std::string cause = failure.signature() + " " + (features.empty() ? "" : features.front());
    if (!features.empty()) avoided_.insert(features.front());
    if (!causes_.insert(cause).second) return;
    Result result = trial_.judge(program, failure, !has_stopped_ && !os::interrupted());
    if (result.findings.empty()) return void(causes_.erase(cause));
    const std::string folder = text("{}/seed-{}-program-{}-device-{}", settings_.folder, settings_.seed, number,
                                    replaced(device_.id, ":", "-"));
    os::make_folders(folder);
    Finding& finding = result.findings.front();
    finding.folder = folder;
    // Merged reports take two findings of one name for one.
    finding.place.name = text("{}, on {}", trim(cause), device_.name);
    if (!features.empty())
      finding.evidence.push_back(text("Later programs leave out '{}', which this one uses.", features.front()));
    finding.advice = {
        text("Its program and its ticket are in {}. Read both before you report it.", os::typed_path(folder))};
    program = replay::as_reduced(std::move(program), result, device_);
    recording::save(program, folder);
    replay::describe_calls(program, folder, result);
    result.name = "hunt";
    settings_.on_finding(result);
    const bool is_blamed = result.findings.front().cause == Cause::driver_defect;
    if (!is_blamed || !add_to_earlier(failure, telling, folder)) total_.findings.push_back(result.findings.front());
  }

  const Settings& settings_;
  Trial trial_;
  const Device& device_;
  double deadline_;
  Result& total_;
  std::uint64_t next_ = 0;      ///< The number of the next program.
  std::uint64_t programs_ = 0;  ///< Those that have run.
  int refusals_ = 0;
  bool has_stopped_ = false;
  std::set<std::string> avoided_;
  std::set<std::string> causes_;
  /// By the way in which its program fails and a feature that it needs, the place of a finding.
  std::map<std::pair<std::string, std::string>, std::size_t> finding_with_;
};

}  // namespace

Result hunt(const Settings& settings, Consent& consent) {
  const double began = now_seconds();
  Result total{.name = "hunt"};
  std::vector<Device> devices;
  for (const Device& device : settings.devices) {
    const std::string objection = consent.objection(device.is_cpu() ? Risk::none : Risk::reset, device);
    objection.empty() ? devices.push_back(device)
                      : total.notes.push_back(text("{} was left out: {}.", device.id, objection));
  }
  for (std::size_t i = 0; i < devices.size() && !os::interrupted(); ++i) {
    const double share = (began + settings.budget - now_seconds()) / static_cast<double>(devices.size() - i);
    DeviceHunt(settings, devices[i], now_seconds() + share, total).run(consent);
  }
  move_to_front(total.findings, [](const Finding& finding) { return finding.known.empty(); });
  total.seconds = now_seconds() - began;
  total.parameters["seed"] = static_cast<double>(settings.seed);
  if (devices.size() == 1) total.device = devices.front().id;
  if (!total.findings.empty()) {
    total.outcome = Outcome::silent;
    total.owner = owner_of(total.findings.front().cause);
  } else if (total.measurements["programs"] == 0) {
    total.outcome = Outcome::skipped;
    total.reason = "no generated program ran";
  }
  return total;
}

}  // namespace cldiag::hunt
