#include "cldiag/replay/verdict.hpp"

#include "cldiag/base/lists.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/outputs.hpp"

namespace cldiag::replay {
namespace {

/// Runs whose results are equal.
struct Party {
  std::vector<const Run*> runs;

  /// Drivers count for more than runs, and without the optimiser there is less to go wrong.
  std::pair<std::size_t, bool> weight() const {
    std::set<std::string> drivers;
    for (const Run* run : runs) drivers.insert(run->device.platform);
    return {drivers.size(),
            std::any_of(runs.begin(), runs.end(), [](const Run* run) { return run->mode == RunMode::unoptimised; })};
  }
};

class Judge {
 public:
  explicit Judge(const Evaluation& evaluation) : evaluation_(evaluation), capture_(evaluation.capture) {
    std::set<std::string> unsuited;
    for (const Run& run : evaluation.runs) {
      const std::vector<Finding> faults = faults_seen(run);
      const bool refused_source = !faults.empty() && run.in_build && run.outcome == Outcome::skipped;
      if (refused_source || (!faults.empty() && is_limit(faults.front().cause) && !is_origin(capture_, run.device)))
        unsuited.insert(run.device.id);
    }
    for (const Run& run : evaluation.runs) {
      if (!unsuited.contains(run.device.id)) runs_.push_back(&run);
    }
    // The device that the user saw it on comes first, and a CPU is the safer one to try things on.
    move_to_front(runs_, [](const Run* run) { return run->device.is_cpu(); });
    verdict_.checked = find([](const Run& run) {
      return run.mode == RunMode::checked && run.outcome == Outcome::ok && run.unchecked.empty() &&
             run.findings.empty();
    });
    move_to_front(runs_, [&](const Run* run) { return is_origin(capture_, run->device); });
  }

  Verdict judge() {
    if (!blame_kernel() && !blame_unwritten_bytes() && !blame_driver()) acquit();
    if (verdict_.blame != Blame::kernel && !capture_.program.units.empty()) suggest_second_opinion();
    if (!has_origin() && !capture_.origin.device.empty())
      verdict_.notes.push_back(text("The launch was captured on {}, which did not take part.", capture_.origin.device));
    return verdict_;
  }

 private:
  bool has_origin() const {
    return std::any_of(evaluation_.runs.begin(), evaluation_.runs.end(),
                       [&](const Run& run) { return is_origin(capture_, run.device); });
  }

  void suggest_second_opinion() {
    std::set<std::string> drivers;
    for (const Run* run : runs_) {
      if (run->outcome != Outcome::skipped) drivers.insert(run->device.platform);
    }
    const std::string other = second_opinion(evaluation_.runs);
    if ((drivers.size() != 1 && !verdict_.is_tied()) || other.empty()) return;
    verdict_.notes.push_back(text(
        "{}For a {}.", verdict_.is_tied() ? "" : "Only one driver ran it. ",
        evaluation_.devices_chosen ? "second opinion, leave out --device" : "free second opinion, install " + other));
  }

  const Run* find(const auto& test) const {
    const auto found = std::find_if(runs_.begin(), runs_.end(), [&](const Run* run) { return test(*run); });
    return found != runs_.end() ? *found : nullptr;
  }

  std::optional<Difference> difference(const Run& expected, const Run& actual) const {
    return first_difference(capture_, *expected.outputs, *actual.outputs, evaluation_.tolerance);
  }

  bool blame_kernel() {
    const Run* run = find([](const Run& one) { return !faults_seen(one).empty(); });
    if (run == nullptr) return false;
    verdict_.failing = run;
    verdict_.findings = faults_seen(*run);
    const Owner owner = owner_of(verdict_.findings.front().cause);
    verdict_.blame = owner == Owner::program ? Blame::kernel : Blame::unknown;
    verdict_.summary = owner != Owner::program            ? "Neither the kernel nor the driver is at fault."
                       : run->outcome == Outcome::skipped ? "The launch is at fault, and the driver refuses it."
                                                          : "The kernel is at fault.";
    const auto fails_unchecked = [](const Run& one) { return one.mode == RunMode::as_captured && one.failed(); };
    if (const Run* bare = find(fails_unchecked))
      verdict_.findings.front().evidence.push_back(
          text("Without the checks, {} gave {}.", device_label(bare->device), bare->symptom));
    if (verdict_.checked == nullptr || is_limit(verdict_.findings.front().cause)) return true;
    for (Finding& finding : verdict_.findings) finding.confidence = Confidence::likely;
    verdict_.summary = owner == Owner::program ? "The kernel is probably at fault." : verdict_.summary;
    verdict_.findings.front().evidence.push_back(text(
        "The checks found this on {}, but not on {}. So it depends on the device, or one driver compiled it wrongly.",
        device_label(run->device), device_label(verdict_.checked->device)));
    return true;
  }

  bool is_steady(const Device& device) const {
    const auto is_plain = [&](const Run& run) {
      return run.device.id == device.id && run.mode == RunMode::as_captured;
    };
    const Run* first = find(is_plain);
    const Run* second = find([&](const Run& run) { return is_plain(run) && &run != first; });
    return second != nullptr && first->outputs &&
           !find([&](const Run& run) { return is_plain(run) && run.outputs != first->outputs; });
  }

  bool blame_unwritten_bytes() {
    for (const Run* filled : runs_) {
      const Run* zeroed =
          find([&](const Run& run) { return run.device.id == filled->device.id && run.mode == RunMode::zero_fill; });
      if (filled->mode != RunMode::pattern_fill || zeroed == nullptr || !zeroed->outputs || !is_steady(filled->device))
        continue;
      const std::optional<Difference> found =
          filled->outputs ? depends_on_fill(capture_, *zeroed->outputs, *filled->outputs) : std::nullopt;
      if (!found && !filled->failed()) continue;
      verdict_.failing = filled;
      verdict_.blame = Blame::kernel;
      verdict_.summary = "The kernel is probably at fault.";
      verdict_.findings = {
          {Cause::kernel_uninitialised_read,
           Confidence::likely,
           {text("The results depend on bytes that nothing had written. With other values in those, {}.",
                 found ? difference_text(*found) : "the launch gave " + filled->symptom)},
           {},
           {"Write the whole buffer before the launch, or keep the kernel to the part that was written."},
           {.kernel = capture_.kernel}}};
      return true;
    }
    return false;
  }

  std::vector<Party> parties() const {
    std::vector<Party> all;
    for (const Run* run : runs_) {
      if (!run->outputs || (run->mode != RunMode::as_captured && run->mode != RunMode::unoptimised)) continue;
      const auto same = std::find_if(all.begin(), all.end(),
                                     [&](const Party& party) { return !difference(*party.runs.front(), *run); });
      (same != all.end() ? *same : all.emplace_back()).runs.push_back(run);
    }
    // Of two with the same weight, the one that the user saw and doubted is the suspect.
    std::reverse(all.begin(), all.end());
    std::stable_sort(all.begin(), all.end(), [](const Party& a, const Party& b) { return a.weight() > b.weight(); });
    return all;
  }

  bool blame_driver() {
    const std::vector<Party> all = parties();
    const std::vector<const Run*> right = all.empty() ? std::vector<const Run*>() : all.front().runs;
    const auto is_wrong = [&](const Run& run) { return run.outcome != Outcome::skipped && !is_among(&run, right); };
    const Run* failing = find([&](const Run& run) { return run.mode == RunMode::as_captured && is_wrong(run); });
    const auto rank = [&](const Run* run) {
      return std::tuple(
          failing != nullptr && run->device.platform != failing->device.platform, run->device.is_cpu(),
          failing != nullptr && (run->device.id == failing->device.id) == (run->mode == RunMode::unoptimised));
    };
    if (!right.empty())
      verdict_.reference =
          *std::max_element(right.begin(), right.end(), [&](const Run* a, const Run* b) { return rank(a) < rank(b); });
    if (failing == nullptr) {
      if (const Run* odd = find([&](const Run& run) { return run.mode == RunMode::unoptimised && is_wrong(run); }))
        verdict_.notes.push_back(
            text("{} fails only with -cl-opt-disable, which the program did not use. Undefined behaviour in the kernel "
                 "can cause that, and so can the driver.",
                 device_label(odd->device)));
      return false;
    }
    verdict_.failing = failing;
    if (failing->outputs) verdict_.difference = difference(*verdict_.reference, *failing);
    if (failing->outputs && !verdict_.difference) verdict_.difference = difference(*right.front(), *failing);
    if (verdict_.difference) verdict_.difference->undecided = all.size() > 1 && all[0].weight() == all[1].weight();
    for (const Run* run : runs_) {
      if (run->device.id != failing->device.id || run->mode != RunMode::as_captured || run->outcome == Outcome::skipped)
        continue;
      ++verdict_.rate.runs;
      verdict_.rate.same += is_wrong(*run) && run->outcome == failing->outcome ? 1 : 0;
    }
    if (!evaluation_.unportable || !verdict_.difference) {
      judge_failure(evaluation_, verdict_);
      return true;
    }
    verdict_.difference->undecided = true;
    verdict_.blame = Blame::kernel;
    verdict_.findings = {*evaluation_.unportable};
    verdict_.summary = evaluation_.unportable->confidence == Confidence::possible
                           ? "The results differ, and the specification may well allow both."
                           : "The results differ as the specification allows, so no driver is at fault.";
    return true;
  }

  /// Null unless the program's own device is here, and was skipped.
  const Run* origin_left_out() const {
    const auto on_origin = [&](const Run& run) {
      return run.mode == RunMode::as_captured && is_origin(capture_, run.device);
    };
    return find([&](const Run& run) { return on_origin(run) && run.outcome != Outcome::skipped; }) ? nullptr
                                                                                                   : find(on_origin);
  }

  std::optional<Difference> against_reference(const std::optional<Lines>& outputs) const {
    return outputs ? first_difference(capture_, *verdict_.reference->outputs, *outputs, evaluation_.tolerance)
                   : std::nullopt;
  }

  void acquit() {
    if (verdict_.reference == nullptr) return;
    if (const Run* missing = origin_left_out()) {
      verdict_.summary = text("It did not run on {}, where it was captured. The devices that ran it show no failure.",
                              device_label(missing->device));
      return;
    }
    verdict_.blame = Blame::nothing;
    verdict_.summary =
        capture_.kernel.empty() ? "The build does not fail alone here." : "The launch does not fail alone here.";
    verdict_.notes.emplace_back(
        "Look at what came before it: the commands that made its inputs, and the order of the program's commands. To "
        "check "
        "those, run: cldiag watch --all -- PROGRAM");
    if (const std::optional<Difference> found = against_reference(saved_outputs(capture_, &CapturedMemory::output));
        found && !is_as_in_program(capture_, *verdict_.reference->outputs))
      verdict_.notes.push_back(text("In the program its results were different: {}. {}", difference_text(*found),
                                    has_origin() ? "So something that the capture lacks had a part in them, such as a "
                                                   "program-scope variable, a setting of the driver or a "
                                                   "command on another queue."
                                                 : "That was on another device, so replay it there too."));
    if (capture_.origin.cause == name_of(Cause::kernel_uninitialised_read))
      verdict_.notes.emplace_back(
          "In the program it read memory that nothing had written, and this replay does not clear it of that. A "
          "capture "
          "does not show which bytes an earlier launch left out.");
    if (const std::optional<Difference> found = against_reference(saved_outputs(capture_, &CapturedMemory::expected)))
      verdict_.notes.push_back(text(
          "The folder's expected-N.bin files hold other results, so its standalone program fails here: {}. If you have "
          "changed the capture, delete them.",
          difference_text(*found)));
    for (const std::string& warning : evaluation_.facts ? evaluation_.facts->warnings : std::set<std::string>())
      verdict_.notes.push_back(
          text("Clang warns of the source with -W{}, which can mean undefined behaviour.", warning));
    if (verdict_.checked == nullptr && !capture_.kernel.empty())
      verdict_.notes.emplace_back("The checks did not cover all of the kernel, so it is not known to be clean.");
  }

  const Evaluation& evaluation_;
  const Capture& capture_;
  std::vector<const Run*> runs_;
  Verdict verdict_;
};

}  // namespace

bool is_limit(Cause cause) {
  return is_among(cause,
                  std::array{Cause::work_group_too_large, Cause::local_memory_exceeded, Cause::private_memory_exceeded,
                             Cause::device_memory_exhausted, Cause::host_memory_exhausted, Cause::watchdog_timeout,
                             Cause::refused_call, Cause::ignored_error});
}

bool may_hang(std::string_view cause) {
  return cause == name_of(Cause::kernel_hang) || cause == name_of(Cause::kernel_barrier_divergence);
}

std::vector<Finding> faults_seen(const Run& run) {
  std::vector<Finding> faults = run.findings;
  std::erase_if(faults, [](const Finding& finding) {
    return finding.confidence == Confidence::possible || finding.cause == Cause::kernel_hang ||
           owner_of(finding.cause) == Owner::driver || owner_of(finding.cause) == Owner::unknown;
  });
  return faults;
}

Verdict judge(const Evaluation& evaluation) { return Judge(evaluation).judge(); }

}  // namespace cldiag::replay
