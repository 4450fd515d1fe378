#include "cldiag/replay/reduce.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/privacy.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/exchange.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/reduce/cvise.hpp"
#include "replay/reduce/source.hpp"
#include "replay/reduce/spirv_reduce.hpp"
#include "replay/reduce/statements.hpp"

namespace cldiag::replay {
namespace {

std::string size_summary(const Capture& capture) {
  const CapturedProgram& program = capture.program;
  return text("{} and {} of data",
              is_spirv(program) ? counted(instruction_count(program), "instruction")
                                : counted(words(whole_source(program), '\n').size(), "line"),
              bytes_text(static_cast<double>(capture.data_bytes())));
}

/// The values of the objects that are small enough for a ticket.
Lines data_lines(const Capture& capture) {
  constexpr std::size_t most_scalars = 64;
  Lines lines;
  for (const CapturedArgument& argument : capture.arguments) {
    if (argument.kind != CapturedArgument::Kind::memory) continue;
    const CapturedMemory& object = capture.memory.at(argument.memory);
    const capture::Element element = capture::element_of(object);
    const std::string name =
        argument.name.empty() ? text("argument {}", &argument - capture.arguments.data()) : argument.name;
    const auto add = [&](std::string_view role, const std::string& data) {
      Lines scalars;
      for (std::size_t at = 0; at < data.size() && scalars.size() < most_scalars; at += element.size) {
        const auto holds = [&](const Interval& range) { return range.overlaps({at, at + element.size}); };
        const bool is_stale = std::any_of(object.unwritten.begin(), object.unwritten.end(), holds) &&
                              data.compare(at, element.size, object.input, at, element.size) == 0;
        scalars.push_back(is_stale ? "unwritten" : capture::scalar_text(element, data, at));
      }
      if (!data.empty())
        lines.push_back(text("{} {}: {}{}", name, role, join(scalars, " "),
                             data.size() > most_scalars * element.size ? " ..." : ""));
    };
    add("before", object.input);
    if (object.expected != object.input) add("expected", object.expected);
  }
  return lines;
}

class Reducer {
 public:
  /// `keep` gets each improvement.
  Reducer(Capture capture, Goal goal, double deadline, std::function<void(const Capture&)> keep)
      : best_(std::move(capture)), goal_(std::move(goal)), deadline_(deadline), keep_(std::move(keep)) {
    goal_.cache = cache_.path();
  }

  /// Sizes come before statements, since they make every later candidate faster. The tool is C-Vise or spirv-reduce.
  Capture run(bool with_tool) {
    const double span = deadline_ - now_seconds();
    const auto take_large_steps = [&] {
      limit_ = with_tool ? std::min(deadline_, now_seconds() + span / 3) : deadline_;
      prune_source(goal_.clang_reads_kernel ? goal_.clang : "", best_, attempt(Altered::source));
      prune_module(best_, attempt(Altered::source));
      renew_lines();
      shrink_data(best_, attempt(Altered::sizes));
    };
    const auto then_large_steps = [&](const auto& step) {
      const std::string before = whole_source(best_.program) + whole_module(best_.program);
      finished = step();
      if (before != whole_source(best_.program) + whole_module(best_.program)) take_large_steps();
    };
    const auto take_it = [&](Capture smaller) { take(std::move(smaller)); };
    // Some time is left for the sizes that the smaller source allows.
    const double end = deadline_ - span / 12;
    take_large_steps();
    if (!with_tool) {
      then_large_steps([&] {
        drop_statements(best_, attempt(Altered::source), [&] { return in_time(limit_); });
        return true;
      });
    } else if (is_spirv(best_.program)) {
      then_large_steps([&] { return in_time(end) && run_spirv_reduce(goal_, best_, end, take_it); });
    } else {
      for (const Focus focus : {Focus::kernel, Focus::program})
        then_large_steps([&] { return in_time(end) && run_cvise(goal_, best_, focus, end, take_it); });
    }
    finished = finished && in_time(deadline_);
    limit_ = deadline_;
    clear_inputs();
    limit_ = now_seconds() + goal_.timeout;
    format_source(best_, attempt(Altered::source));
    return best_;
  }

  bool finished = false;

 private:
  static bool in_time(double limit) { return now_seconds() < limit && !os::interrupted(); }

  void take(Capture smaller) {
    best_ = std::move(smaller);
    keep_(best_);
    const std::string size = size_summary(best_);
    if (size == shown_ || now_seconds() < next_note_) return;
    shown_ = size;
    next_note_ = now_seconds() + 5;
    log::note(text("down to {}, with {} left", size, duration_text(std::max(deadline_ - now_seconds(), 1.0))));
  }

  Attempt attempt(Altered altered) {
    return [this, altered](Capture candidate) {
      Progress progress("testing a candidate");
      if (!in_time(limit_) || !screen(goal_, candidate) || !still_fails(goal_, candidate, altered, progress))
        return false;
      take(std::move(candidate));
      return true;
    };
  }

  void renew_lines() {
    Progress progress("testing a candidate");
    if (in_time(deadline_)) renew_faults(goal_, best_, progress);
  }

  /// Zeros give away nothing of the user's data.
  void clear_inputs() {
    for (std::size_t i = 0; i < best_.memory.size(); ++i) {
      Capture candidate = best_;
      std::string& input = candidate.memory[i].input;
      if (input.find_first_not_of('\0') == npos) continue;
      input.assign(input.size(), '\0');
      attempt(Altered::sizes)(std::move(candidate));
    }
  }

  os::TemporaryFolder cache_;
  Capture best_;
  Goal goal_;
  double deadline_;
  std::function<void(const Capture&)> keep_;
  double limit_ = 0;  ///< Of the step at hand.
  std::string shown_;
  double next_note_ = 0;
};

/// Why it cannot be reduced; empty if it can.
std::string hindrance(const Verdict& verdict) {
  if (os::interrupted()) return "it was interrupted";
  if (verdict.failing == nullptr)
    return verdict.blame == Blame::nothing ? "it does not fail here" : "it did not run where it had failed";
  if (verdict.failing->mode == RunMode::pattern_fill)
    return "only the checks can tell whether a candidate keeps this fault, and they do not see it";
  if (verdict.blame != Blame::driver && verdict.difference) return "the difference may be legal";
  return "";
}

void ask_consent(const Goal& goal, Consent& consent) {
  // Only a run on a CPU can show beforehand that a candidate ends.
  const bool tried_on_cpu = goal.faults.empty() && goal.checker && goal.checker->is_cpu();
  const Risk risk = goal.in_build                                   ? Risk::none
                    : tried_on_cpu && goal.outcome != Outcome::hang ? Risk::reset
                                                                    : Risk::hang;
  for (const Device& device : {goal.device, goal.reference.value_or(goal.device)}) {
    const std::string objection = device.is_cpu() ? "" : consent.objection(risk, device);
    if (!objection.empty())
      throw Refusal(
          text("reducing runs the failing launch on {} {} hundreds of times: {}", device.id, device.name, objection),
          Status::unexamined);
  }
}

void describe_reduction(const Capture& before, const Capture& after, const std::string& folder, Result& result) {
  constexpr std::size_t most_source = 30'000;
  Replay& replay = result.replay ? *result.replay : result.replay.emplace();
  result.capture = folder;
  const std::string source = is_spirv(after.program) ? disassembly_of(after.program) : whole_source(after.program);
  result.kernel_source = clipped(trim(source), most_source);
  replay.data = data_lines(after);
  replay.build_options = after.program.inputs().empty() ? "" : after.program.inputs().front().options;
  replay.extensions = extensions_in(after.program);
  if (result.outcome != Outcome::silent || (replay.difference && !replay.is_tied()))
    replay.standalone_command = recording::standalone_commands;
  for (Finding& finding : result.findings)
    std::erase_if(finding.advice, [](const std::string& advice) { return contains(advice, "cldiag reduce"); });
  result.measurements = {{"lines", static_cast<double>(words(source, '\n').size())},
                         {"data_bytes", static_cast<double>(after.data_bytes())}};
  result.notes.push_back(
      text("Reduced from {} to {}, in {}. That folder holds what is left of your source and your data.",
           size_summary(before), size_summary(after), os::typed_path(folder)));
}

/// Takes out the figures that a ticket would give for the small launch's.
void mark_as_not_replayed(const Capture& small, Result& result) {
  Replay& replay = result.replay ? *result.replay : result.replay.emplace();
  replay.summary += " The findings and the table of runs are those of the capture before it was reduced.";
  replay.launch = small.kernel.empty() ? "" : recording::launch_summary(small);
  if (replay.difference && !replay.is_tied()) replay.difference.reset();
  result.repeats.reset();
}

}  // namespace

Result reduce(const Capture& original, const Reduction& reduction, Consent& consent) {
  const double began = now_seconds();
  const Settings& settings = reduction.settings;
  Capture capture = original;
  // Its folder may be from an older release, or have been edited.
  make_shareable(capture);
  const Evaluation first = evaluate(capture, settings, consent);
  const Verdict verdict = os::interrupted() ? Verdict{} : judge(first);
  Result result = to_result(first, verdict, "reduce");
  if (const std::string why = hindrance(verdict); verdict.failing == nullptr || !why.empty()) {
    result.notes.push_back(text("Nothing was reduced, since {}.", why));
    return result;
  }
  const Goal goal = goal_of(first, verdict, settings.timeout);
  ask_consent(goal, consent);
  if (verdict.reference != nullptr) expect(*verdict.reference, capture);
  const double replay_seconds = now_seconds() - began;
  log::note(text("{} Reducing {}.", verdict.summary, size_summary(capture)));

  const FreezeNote note(text("a reduction on {} {}", goal.device.id, printable(goal.device.name)));
  const bool has_source = !capture.program.units.empty();
  const bool with_tool = has_source ? has_cvise() : is_spirv(capture.program) && has_spirv_reduce();
  const Device& device = verdict.failing->device;
  const CaptureOrigin origin{device.platform, device.name,
                             device.driver,   0,
                             result.symptom,  std::string(name_of(result.findings.front().cause))};
  const auto as_saved = [&](Capture best) {
    best.origin = origin;
    capture::drop_unused_definitions(best.program, goal.clang);
    for (CapturedMemory& object : best.memory) {
      object.output.clear();
      if (verdict.reference == nullptr || verdict.is_tied()) object.expected.clear();
    }
    return best;
  };
  const recording::Standalone standalone{settings.tolerance, true};
  const auto keep = [&](const Capture& best) { recording::replace(as_saved(best), reduction.folder, standalone); };
  recording::save(as_saved(capture), reduction.folder, standalone);
  Reducer reducer(capture, goal, began + reduction.budget - std::min(replay_seconds, reduction.budget / 10), keep);
  const Capture small = as_saved(reducer.run(with_tool));

  // Every run of a launch that hangs takes the whole timeout.
  bool replayed = replay_seconds < std::max(reduction.budget, 20.0);
  if (replayed) {
    const Evaluation last = evaluate(small, settings, consent);
    replayed = !os::interrupted();
    if (replayed) result = to_result(last, judge(last), "reduce");
  }
  describe_reduction(original, small, reduction.folder, result);
  if (!replayed) mark_as_not_replayed(small, result);
  result.seconds = now_seconds() - began;
  if (is_spirv(capture.program) && !with_tool)
    result.notes.emplace_back("To reduce the module too, install SPIRV-Tools (the package spirv-tools).");
  if (has_source && !with_tool)
    result.notes.emplace_back(
        "To reduce expressions and declarations too, install C-Vise (Debian and Ubuntu: sudo apt install cvise).");
  if (!reducer.finished)
    result.notes.push_back(text("It may get smaller with more time. To go on, run: cldiag reduce {} smaller",
                                os::typed_path(reduction.folder)));
  return result;
}

}  // namespace cldiag::replay
