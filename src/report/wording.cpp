#include "wording.hpp"

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"

namespace cldiag {
namespace {

std::optional<double> measured(const Result& result, const char* key) {
  const auto found = result.measurements.find(key);
  return found == result.measurements.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Growth> growth_of(const Result& result) {
  return result.observed && result.observed->growth && result.observed->growth->items > 0 ? result.observed->growth
                                                                                          : std::nullopt;
}

std::string launch_text(const PendingLaunch& launch) {
  const auto shape = [](const std::vector<std::uint64_t>& sizes) {
    Lines parts;
    for (const std::uint64_t size : sizes) parts.push_back(text("{}", size));
    return join(parts, " x ");
  };
  Lines arguments;
  for (const PendingLaunch::Argument& argument : launch.arguments) {
    const std::string size = counted(static_cast<double>(argument.bytes), "byte");
    const std::string what = argument.kind == "buffer" ? size
                             : argument.kind == "local" || argument.kind == "value"
                                 ? text("{} of {}", argument.kind, size)
                             : argument.kind == "null" ? "NULL"
                                                       : argument.kind;
    arguments.push_back(text("{}: {}", argument.name.empty() ? text("#{}", argument.index) : argument.name, what));
  }
  return text("In flight, {}: {}({}) over {}{}.",
              launch.first == launch.last ? text("launch {}", launch.first)
                                          : text("launches {} to {}", launch.first, launch.last),
              launch.kernel, join(arguments, ", "), shape(launch.range),
              launch.group.empty() ? "" : " in groups of " + shape(launch.group));
}

void add_watch_lines(const Result& result, Lines& lines) {
  constexpr std::size_t most = 8;
  for (std::size_t i = 0; i < result.launches.size() && i < most; ++i) lines.push_back(launch_text(result.launches[i]));
  if (result.launches.size() > most)
    lines.push_back(text("{} more were in flight; a JSON report lists them, and --sync names exactly one.",
                         result.launches.size() - most));
  Lines refused;
  for (std::size_t i = 0; i < result.refused.size() && i < most; ++i) refused.push_back(error_text(result.refused[i]));
  if (result.refused.size() > most) refused.push_back(text("{} more", result.refused.size() - most));
  if (!refused.empty()) lines.push_back(text("Refused calls: {}.", join(refused, "; ")));

  std::map<std::string, Lines> unchecked;
  double checked = 0;
  for (const KernelCoverage& kernel : result.kernels)
    kernel.checked ? void(++checked) : unchecked[kernel.reason].push_back(kernel.name);
  if (!result.kernels.empty())
    lines.push_back(text("--bounds checked {} of {}.", count_text(checked),
                         counted(static_cast<double>(result.kernels.size()), "kernel")));
  for (const auto& [reason, kernels] : unchecked) {
    lines.push_back(
        text("Not checked, and so not known to be clean: {}, since {}.", clipped(listed(kernels), 400), reason));
    if (reason.ends_with("a binary")) {
      lines.emplace_back(
          "If that is the program's own kernel cache, turn it off: PYOPENCL_NO_CACHE=1 for pyopencl, "
          "OPENCV_OPENCL_CACHE_ENABLE=0 for OpenCV; "
          "for others, such as darktable and hashcat, empty their folder of cached kernels.");
    }
  }
  for (const std::string& gap : result.not_covered) lines.push_back("Not covered: " + gap);
}

}  // namespace

std::string device_title(const Device& device) {
  return text("{} ({}, driver {})", device.name, device.platform, device.driver);
}

std::string watchdog_text(const Watchdog& watchdog) {
  const std::string state = watchdog.seconds                  ? duration_text(*watchdog.seconds)
                            : watchdog.present == Answer::yes ? "yes, of unreported length"
                            : watchdog.present == Answer::no  ? "none"
                                                              : "unknown";
  return watchdog.source.empty() ? state : text("{} ({})", state, watchdog.source);
}

std::string recovery_text(Recovery recovery) {
  constexpr auto phrases = name_list("the same queue still works", "a new queue works", "a new context works",
                                     "only a new process works", "even a new process fails");
  return std::string(phrases.at(static_cast<std::size_t>(recovery)));
}

std::string finding_title(const Finding& finding) {
  return text("{} ({})", name_of(finding.cause), name_of(finding.confidence));
}

std::string call_text(const CallRecord& call) {
  return text("{}{}{} -> {}", call.call,
              call.repeats > 1 ? text(" (x{})", count_text(static_cast<double>(call.repeats))) : "",
              call.site.empty() ? "" : " at " + call.site, call.code ? code_text(*call.code) : "never returned");
}

std::string short_symptom(const Result& result) {
  return replaced(
      replaced(replaced(result.symptom, "clEnqueueNDRangeKernel", "the launch"), "clEnqueueReadBuffer", "a read"),
      "clEnqueueWriteBuffer", "a write");
}

std::string headline(const Result& result) {
  if (!result.symptom.empty()) return split(short_symptom(result), ',').front();
  if (result.device.empty()) return result.outcome == Outcome::skipped ? result.reason : join(result.notes, " ");
  if (!result.steps.empty()) return text("nothing up to {}", bytes_text(result.steps.back().bytes));
  if (const auto longest = measured(result, "longest_launch_seconds"))
    return text("a launch of {} passed", duration_text(*longest));
  if (const auto waiting = measured(result, "unfinished_launches"))
    return result.findings.empty() ? "no backlog" : text("{} unfinished", count_text(*waiting));
  const std::optional<Growth> growth = growth_of(result);
  if (!growth)
    return result.trials.size() > 2 && result.outcome == Outcome::ok ? text("{} ways passed", result.trials.size())
                                                                     : "";
  if (!result.findings.empty()) return text("{} each", bytes_text(growth->bytes / growth->items));
  const std::optional<double> rate =
      result.enqueues_per_second ? result.enqueues_per_second : measured(result, "submissions_per_second");
  return rate ? text("{} at {}/s", count_text(growth->items), count_text(*rate)) : "";
}

std::string steps_text(const std::vector<Step>& steps) {
  std::string silent;
  std::string damage;
  std::string fault;
  for (const Step& step : steps) {
    if (step.damaged_neighbour && damage.empty())
      damage = text(", with other buffers damaged from {}", bytes_text(step.bytes));
    if (step.outcome == Outcome::silent) silent = text("unnoticed up to {}", bytes_text(step.bytes));
    if (step.outcome != Outcome::silent) fault = text("{} at {}", name_of(step.outcome), bytes_text(step.bytes));
  }
  return silent + damage + (silent.empty() || fault.empty() ? "" : "; ") + fault;
}

Lines detail_lines(const Result& result) {
  Lines lines;
  if (!result.steps.empty()) lines.push_back(text("Distance past the end: {}.", steps_text(result.steps)));
  if (const auto longest = measured(result, "longest_launch_seconds"))
    lines.push_back(text("The longest launch that passed took {}.", duration_text(*longest)));
  if (const auto limit = measured(result, "ended_after_seconds"))
    lines.push_back(text("The next launch was ended after {}.", duration_text(*limit)));
  if (const std::optional<Growth> growth = growth_of(result); growth && !measured(result, "allocated_bytes")) {
    lines.push_back(
        text("Over {}, host memory changed by {}, and the time for each went from {:.3g} to {:.3g} microseconds.",
             counted(growth->items, "enqueue"), bytes_text(growth->bytes), growth->first_latency * 1e6,
             growth->last_latency * 1e6));
  }
  if (result.enqueues_per_second)
    lines.push_back(text("{} launches a second.", count_text(*result.enqueues_per_second)));
  for (const Trial& trial : result.trials)
    lines.push_back(text("{}: {}", trial.label, trial.symptom.empty() ? name_of(trial.outcome) : trial.symptom));
  add_watch_lines(result, lines);
  if (result.repeats)
    lines.push_back(text("{} of {} runs ended in this way.", result.repeats->same, result.repeats->runs));
  for (const Match& match : result.matches) {
    lines.push_back(text("On that machine, {} on {} gave {}; its cause was {}.", match.name, match.device,
                         match.symptom, name_of(match.cause)));
  }
  if (result.recovery) lines.push_back(text("Afterwards {}.", recovery_text(*result.recovery)));
  if (const auto& outside = result.from_outside; outside && !result.correct_code_failed) {
    lines.push_back(outside->cause == Cause::unknown ? "The symptoms alone would not give the cause away."
                                                     : text("From the symptoms alone, cldiag would say {} ({}).",
                                                            name_of(outside->cause), name_of(outside->confidence)));
  }
  append(lines, result.notes);
  append(lines, result.remarks);
  return lines;
}

}  // namespace cldiag
