#include "replay/driver_verdict.hpp"

#include <cmath>
#include <cstdlib>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/host.hpp"
#include "replay/outputs.hpp"

namespace cldiag::replay {
namespace {

constexpr const char* llvmpipe_limit = "llvmpipe stops a work-item's loops after 65,535 rounds in all.";

bool is_residue(const Difference& difference) {
  const auto is_tiny = [](const std::string& value) {
    return std::abs(std::strtod(value.c_str(), nullptr)) < usual_tolerance;
  };
  return is_tiny(difference.expected) && is_tiny(difference.actual);
}

class Trial {
 public:
  Trial(const Evaluation& evaluation, Verdict& verdict)
      : evaluation_(evaluation), verdict_(verdict), failing_(*verdict.failing) {}

  void judge() {
    describe();
    in_compiler() ? judge_compiler() : judge_launch();
    if (finding_.cause == Cause::kernel_invalid_arithmetic) {
      verdict_.blame = Blame::kernel;
      verdict_.summary = "The kernel is probably at fault.";
      if (verdict_.difference) verdict_.difference->undecided = true;
      verdict_.findings = {finding_};
      return;
    }
    const bool is_defect = finding_.cause == Cause::driver_defect;
    verdict_.blame = is_defect ? Blame::driver : Blame::unknown;
    verdict_.summary =
        !is_defect ? "The launch fails alone, but cldiag cannot tell whether the kernel or the driver is at fault."
        : verdict_.is_tied() ? "The drivers disagree, and one of them may be at fault."
                             : text("The driver of {} {} at fault.", device_label(failing_.device),
                                    finding_.confidence == Confidence::likely ? "is probably" : "may be");
    if (is_defect)
      finding_.advice.emplace_back(
          "To make it small enough for the vendor, run: cldiag reduce DIR OUT --report ticket.md");
    finding_.place.kernel = evaluation_.capture.kernel;
    verdict_.findings = {finding_};
  }

 private:
  void say(std::string sentence) { finding_.evidence.push_back(std::move(sentence)); }
  void doubt(std::string sentence) {
    finding_.confidence = Confidence::possible;
    say(std::move(sentence));
  }
  void give_up(std::string sentence, std::string advice, Cause cause = Cause::unknown) {
    doubt(std::move(sentence));
    finding_.cause = cause;
    finding_.advice.push_back(std::move(advice));
  }

  const Run* own_run(RunMode mode) const {
    const auto is_it = [&](const Run& run) { return run.device.id == failing_.device.id && run.mode == mode; };
    const auto found = std::find_if(evaluation_.runs.begin(), evaluation_.runs.end(), is_it);
    return found != evaluation_.runs.end() ? &*found : nullptr;
  }

  void describe() {
    const Run* reference = verdict_.reference;
    const std::string rate = text("in {} of {}", verdict_.rate.same, counted(verdict_.rate.runs, "run"));
    if (const std::optional<Difference>& difference = verdict_.difference) {
      say(text("On {}, {} ({} in all), {}.", device_label(failing_.device), difference_text(*difference),
               counted(difference->count, "element differs", "elements differ"), rate));
      finding_.place = {.argument = difference->argument, .name = difference->name, .index = difference->element};
    } else {
      say(text("{} gave {}, {}.", device_label(failing_.device), failing_.symptom, rate));
    }
    if (reference == nullptr) return;
    say(text("{} {}{}.",
             reference->device.id == failing_.device.id ? "The same device" : device_label(reference->device),
             !verdict_.difference ? "has no such failure"
             : verdict_.is_tied() ? "gives the other value"
                                  : "gives the expected value",
             reference->mode == RunMode::unoptimised      ? " without the optimiser"
             : reference->device.id == failing_.device.id ? " in another run"
                                                          : ""));
  }

  /// A CPU driver also compiles at the launch, which the checked run tells from its stack.
  bool in_compiler() const {
    const Run* checked = own_run(RunMode::checked);
    if (failing_.in_build || !failing_.failed() || checked == nullptr || !checked->unchecked.empty())
      return failing_.in_build;
    return !checked->findings.empty() && checked->findings.front().cause == Cause::driver_defect;
  }

  void judge_compiler() {
    if (evaluation_.capture.program.units.empty())
      return give_up("The driver failed while it loaded the binary, which may be damaged or from another version.",
                     "Empty the program's kernel cache, and capture it again.");
    if (failing_.outcome == Outcome::hang) doubt("A very slow build looks like one that never ends.");
    if (evaluation_.facts) return say("The driver failed while it compiled a source that Clang accepts.");
    if (verdict_.reference != nullptr)
      return doubt("The driver failed while it compiled. Clang could not judge the source.");
    give_up("The driver failed while it compiled, and no other compiler here accepts the source.",
            "Look for errors in the source: clang -x cl -fsyntax-only program-1.cl");
  }

  bool has_other_driver() const {
    return std::any_of(evaluation_.runs.begin(), evaluation_.runs.end(), [&](const Run& run) {
      return run.device.platform != failing_.device.platform && run.outcome != Outcome::skipped;
    });
  }

  bool is_unsteady(const Run& reference) const {
    return reference.mode == RunMode::unoptimised && std::ranges::any_of(evaluation_.runs, [&](const Run& run) {
             return run.mode == reference.mode && run.device.id == reference.device.id && run.outputs &&
                    first_difference(evaluation_.capture, *reference.outputs, *run.outputs, evaluation_.tolerance);
           });
  }

  bool may_cut_loops(const Run& run) const {
    return is_llvmpipe(run.device.name) &&
           (!evaluation_.facts || !evaluation_.facts->kernel || evaluation_.facts->kernel->has_loop);
  }

  void judge_launch() {
    const Run* own_check = own_run(RunMode::checked);
    const Capture& capture = evaluation_.capture;
    if (failing_.outcome == Outcome::hang && is_origin(capture, failing_.device) &&
        saved_outputs(capture, &CapturedMemory::output))
      return give_up("In the program, the launch ended on this same device, so it may only be slow.",
                     "Replay it with a longer --timeout.");
    const auto ended = [&](const Run& run) {
      return run.outputs && run.mode != RunMode::checked && !may_cut_loops(run);
    };
    if (failing_.outcome == Outcome::hang && std::none_of(evaluation_.runs.begin(), evaluation_.runs.end(), ended))
      return give_up(verdict_.reference == nullptr
                         ? "It ended in no run, so the kernel is endless or slow."
                         : text("It ended only on llvmpipe, so the kernel may be endless or slow. {}", llvmpipe_limit),
                     "Check the conditions of its loops. If it is only slow, raise --timeout.", Cause::kernel_hang);
    if (verdict_.checked == nullptr && (own_check == nullptr || !own_check->unchecked.empty() || !failing_.failed())) {
      const std::string why = own_check == nullptr            ? "they did not run"
                              : !own_check->unchecked.empty() ? own_check->unchecked
                                                              : own_check->symptom;
      return give_up(text("The checks could not clear the kernel: {}.", why),
                     "Replay it where the checks cover the kernel, or run the program under Oclgrind.");
    }
    if (blame_arithmetic()) return;
    if (verdict_.reference == nullptr && has_other_driver())
      return give_up("Every driver fails on it, which points to the kernel, though the checks found nothing.",
                     "To find the statement that fails, run: cldiag reduce DIR OUT");
    if (verdict_.difference && is_unsteady(*verdict_.reference))
      return give_up(
          "Without the optimiser, the results change from run to run, as those made of undefined values do.",
          "Look for a member of a struct or union that is never set, and for a pointer that outlives its variable.");
    if (verdict_.checked == nullptr) {
      doubt("The checked run failed too, so a fault of the kernel may have gone unseen.");
    } else {
      say(text("On {}, the checks found no overrun, race, divergent barrier or uninitialised read.",
               device_label(verdict_.checked->device)));
    }
    if (verdict_.is_tied())
      doubt("Neither result has more on its side, so it takes one more driver to tell which is right.");
    if (verdict_.difference && (may_cut_loops(failing_) || (verdict_.is_tied() && may_cut_loops(*verdict_.reference))))
      say(text("{} If this kernel's loops run that long, its results there are the wrong ones.", llvmpipe_limit));
    if (failing_.outcome == Outcome::hang &&
        verdict_.reference->seconds * 1000 > failing_.evidence.hang.value_or(Hang{}).seconds)
      return give_up(text("The launch takes {} where it ends, so this device may only be slower.",
                          duration_text(verdict_.reference->seconds)),
                     "Replay it with a longer --timeout.");
    if (failing_.outcome == Outcome::error && failing_.evidence.watchdog.present != Answer::no &&
        !failing_.device.is_cpu() && failing_.evidence.seconds_to_failure.value_or(0) >= shortest_watchdog)
      return give_up("The launch ran long enough for a watchdog to end it.",
                     "To see this device's limit, run: cldiag run long-kernel", Cause::watchdog_timeout);
    weigh_hazards();
  }

  /// Without the optimiser, signed arithmetic wraps on every known device.
  bool needs_optimiser() const {
    const Run* plain = own_run(RunMode::unoptimised);
    const Run* reference = verdict_.reference;
    if (plain == nullptr || plain->outcome == Outcome::skipped || reference == nullptr) return true;
    return plain->outputs &&
           !first_difference(evaluation_.capture, *reference->outputs, *plain->outputs, evaluation_.tolerance);
  }

  bool blame_arithmetic() {
    const Run* checked = verdict_.checked;
    for (std::size_t i = 0; checked != nullptr && i < checked->invalid_arithmetic.size(); ++i) {
      Finding found = checked->invalid_arithmetic[i];
      if (contains(found.evidence.at(0), "overflow") && !failing_.failed() && !needs_optimiser()) continue;
      found.confidence = Confidence::likely;
      append(found.evidence, finding_.evidence);
      finding_ = std::move(found);
      return true;
    }
    return false;
  }

  bool explains(Hazard hazard) const {
    if (is_among(hazard, std::array{Hazard::signed_overflow, Hazard::division, Hazard::conversion}) &&
        verdict_.checked != nullptr && verdict_.checked->has_checked_arithmetic)
      return false;
    if (hazard == Hazard::contraction || hazard == Hazard::fourth_lane) return false;
    if (hazard == Hazard::signed_overflow || hazard == Hazard::multiply24) return needs_optimiser();
    if (is_among(hazard, std::array{Hazard::device_macro, Hazard::aliased_restrict, Hazard::promise, Hazard::unset_part,
                                    Hazard::returned_pointer, Hazard::group_copy}))
      return true;
    return !failing_.failed() || failing_.outcome == Outcome::hang || hazard == Hazard::division ||
           hazard == Hazard::conversion;
  }

  void weigh_hazards() {
    if (!evaluation_.facts || !evaluation_.facts->kernel)
      return doubt(text("{} could not read the kernel, so it may do something that allows different results.",
                        evaluation_.facts ? "cldiag" : "Clang"));
    const std::map<Hazard, protocol::SourceLine>& hazards = evaluation_.facts->kernel->hazards;
    Lines doubts;
    Lines licences;
    for (const auto& [hazard, where] : hazards) {
      if (!explains(hazard)) continue;
      const std::string place = text(" (line {}{}{})", where.line, where.file.empty() ? "" : " of ", where.file);
      (usually_differs(hazard) && verdict_.difference ? licences : doubts)
          .push_back(text("{}{}", name_of(hazard), where.line > 0 ? place : ""));
    }
    if (!licences.empty())
      return give_up(
          text("The specification allows the difference, since the kernel uses {}.", join(licences, "; and ")),
          text("Take that out of the capture's source or options and replay it again{}.",
               hazards.contains(Hazard::rounding) ? ", or raise --tolerance" : ""));
    if (verdict_.difference && verdict_.difference->in_bytes)
      return give_up(
          "cldiag compares a struct byte for byte, so the difference may be padding or the rounding of a member.",
          "If that byte is of a member that is wrong, have the kernel store the member in a buffer of its own type.");
    if (verdict_.difference && hazards.contains(Hazard::rounding) && is_residue(*verdict_.difference))
      return give_up("Both values are almost 0, as the rounding errors of a sum that cancels are.",
                     "If the difference matters, have the kernel store the terms of that sum.");
    for (const std::string& warning : evaluation_.facts->warnings)
      doubts.push_back(text("code for which Clang warns with -W{}", warning));
    if (doubts.empty()) return;
    doubt(text("The checks do not cover all that could make this legal. The kernel has {}.", join(doubts, "; ")));
    finding_.advice.emplace_back("Rule those out before you report it, which is easiest in the reduced kernel.");
  }

  const Evaluation& evaluation_;
  Verdict& verdict_;
  const Run& failing_;
  Finding finding_{Cause::driver_defect, Confidence::likely};
};

}  // namespace

std::string device_label(const Device& device) { return text("{} ({})", device.id, device.name); }

void judge_failure(const Evaluation& evaluation, Verdict& verdict) { Trial(evaluation, verdict).judge(); }

std::string second_opinion(const std::vector<Run>& runs) {
  const auto ran = [&](std::string_view platform) {
    return std::any_of(runs.begin(), runs.end(),
                       [&](const Run& run) { return contains(run.device.platform, platform); });
  };
  if (os::is_windows()) return "Intel's CPU runtime for OpenCL";
  if (!ran("Portable Computing")) return "PoCL (Debian and Ubuntu: sudo apt install pocl-opencl-icd)";
  if (!ran("rusticl"))
    return "Mesa's Rusticl (Debian and Ubuntu: sudo apt install mesa-opencl-icd), and set RUSTICL_ENABLE=llvmpipe";
  return ran("Oclgrind") ? "" : "Oclgrind, and name its liboclgrind-rt-icd.so in an .icd file";
}

}  // namespace cldiag::replay
