#include "wording.hpp"

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag {

std::string device_title(const Device& device) {
  return text("{} ({}, driver {})", device.name, device.platform, device.driver);
}

std::string watchdog_text(const Watchdog& watchdog) {
  const std::string state = watchdog.seconds                  ? duration_text(*watchdog.seconds)
                            : watchdog.present == Answer::yes ? "yes, but its limit is not reported"
                            : watchdog.present == Answer::no  ? "none"
                                                              : "unknown";
  return watchdog.source.empty() ? state : text("{} ({})", state, watchdog.source);
}

std::string recovery_text(Recovery recovery) {
  constexpr auto phrases = name_list("the same command-queue still works", "a new command-queue works",
                                     "a new context works", "only a new process works", "even a new process fails");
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
  return result.observed ? symptom_of(*result.observed, CallNames::everyday) : result.symptom;
}

std::string first_symptom(const Result& result, CallNames names) {
  const Lines parts = result.observed ? symptom_parts(*result.observed, names) : Lines{};
  return parts.empty() ? result.symptom : parts.front();
}

std::string steps_text(const std::vector<Step>& steps) {
  std::string silent;
  std::string damage;
  std::string fault;
  for (const Step& step : steps) {
    if (step.damaged_neighbour && damage.empty())
      damage = text(", but other buffers were damaged from {} on", bytes_text(step.bytes));
    if (step.outcome == Outcome::silent) silent = text("no error up to {} past the end", bytes_text(step.bytes));
    if (step.outcome != Outcome::silent)
      fault = text("{} {} at {}", step.outcome == Outcome::error ? "an" : "a", name_of(step.outcome),
                   bytes_text(step.bytes));
  }
  return silent + damage + (silent.empty() || fault.empty() ? "" : "; ") + fault;
}

Lines source_lines(const Place& place) {
  Lines lines;
  const auto label = [](const std::string& path, std::optional<int> path_line, int line) {
    return path_line ? text("{}:{}", path, *path_line) : text("{}", line);
  };
  // A module gives lines, but their text may be out of reach.
  if (place.source.empty() && place.other_source.empty()) return lines;
  if (place.line) lines.push_back(text("{} | {}", label(place.path, place.path_line, *place.line), place.source));
  if (place.other_line && (place.other_line != place.line || place.other_file != place.file))
    lines.insert(
        place.other_line < place.line ? lines.begin() : lines.end(),
        text("{} | {}", label(place.other_path, place.other_path_line, *place.other_line), place.other_source));
  return lines;
}

Lines source_with_surroundings(const Place& place, std::size_t reach) {
  Lines lines = source_lines(place);
  if (!place.line || lines.size() != 1) return lines;
  for (std::size_t i = 1; i <= reach; ++i) {
    const Lines& before = place.source_before;
    if (i <= before.size() && !before[before.size() - i].empty())
      lines.insert(lines.begin(), text("{} : {}", *place.line - static_cast<int>(i), before[before.size() - i]));
    if (i <= place.source_after.size() && !place.source_after[i - 1].empty())
      lines.push_back(text("{} : {}", *place.line + static_cast<int>(i), place.source_after[i - 1]));
  }
  return lines;
}

Lines sighting_lines(const Finding& finding, bool with_devices) {
  constexpr std::size_t most = 5;
  const Sightings& seen = finding.seen;
  Lines lines;
  if (seen.count > 1) lines.push_back(text("It showed in {} processes.", count_text(seen.count)));
  for (std::size_t i = 0; i < std::min(seen.first.size(), most); ++i) {
    const Sighting& one = seen.first[i];
    lines.push_back(text("Process {}{}{}: {}", one.id, one.rank ? text(", rank {}", *one.rank) : "",
                         one.test.empty() ? "" : ", in the test " + one.test,
                         clipped(one.command.empty() ? one.name : one.command, 300)));
  }
  if (seen.first.size() > most) lines.emplace_back("A JSON report lists more of them.");
  if (!seen.devices.empty() && (with_devices || seen.devices.size() > 1))
    lines.push_back(text("It showed on {}.", join(seen.devices, "; ")));
  return lines;
}

Lines finding_text(const Finding& finding) {
  Lines lines = finding.evidence;
  const Lines source = source_lines(finding.place);
  lines.insert(lines.begin() + (lines.empty() ? 0 : 1), source.begin(), source.end());
  append(lines, sighting_lines(finding, true));
  for (const std::string& advice : finding.advice) lines.push_back("Next: " + advice);
  return lines;
}

Lines closing_lines(const Finding& finding, std::set<std::string>& said_before) {
  Lines all;
  for (const RuledOut& other : finding.ruled_out)
    all.push_back(text("Not {}: {}.", name_of(other.cause), other.reason));
  for (const std::string& advice : finding.advice) all.push_back("Next: " + advice);
  std::erase_if(all, [&](const std::string& line) { return said_before.contains(line); });
  said_before.insert(all.begin(), all.end());
  if (!finding.suppression.empty()) all.push_back("To suppress it: " + finding.suppression);
  return all;
}

std::string failed_build_text(const Result& result) {
  const auto is_build = [](const CallError& error) {
    return is_among(error.code,
                    std::array{CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE, CL_LINK_PROGRAM_FAILURE});
  };
  if (result.exit_status != 0 || std::none_of(result.refused.begin(), result.refused.end(), is_build)) return "";
  return measured(result, "launches").value_or(0) == 0
             ? "A build failed and no kernel was launched, so the program seems to have fallen back to the CPU."
             : "A build failed and the program went on, so some of its work may have fallen back to the CPU.";
}

}  // namespace cldiag
