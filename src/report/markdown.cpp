#include "cldiag/report/markdown.hpp"

#include <algorithm>
#include <numeric>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/reproducers/export.hpp"
#include "details.hpp"
#include "machine_tables.hpp"
#include "markup.hpp"
#include "replay_details.hpp"
#include "summary.hpp"
#include "trackers.hpp"
#include "verdict.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

using namespace markup;

/// When the ticket is too long, the parts of the last rank go first.
enum class Rank { essential, important, useful, spare };

struct Part {
  Rank rank;
  std::string markdown;
};
using Parts = std::vector<Part>;

std::string finding_markdown(const Finding& finding, std::set<std::string>& said_before, bool with_devices = false) {
  std::string result = text("**{}**\n\n{}", finding_title(finding), bullets(finding.evidence));
  result += block(join(source_with_surroundings(finding.place, 2), "\n"), "c");
  result += bullets(sighting_lines(finding, with_devices));
  const Lines rest = closing_lines(finding, said_before);
  return result + (rest.empty() ? "" : "Ruled out, and what to do:\n\n" + bullets(rest));
}

std::string logs_markdown(const Result& result) {
  Lines calls;
  for (const CallRecord& call : result.last_calls) calls.push_back(call_text(call));
  std::string logs = folded("The last calls before the failure", block(join(calls, "\n")));
  if (result.observed) {
    if (result.observed->crash) logs += folded("Backtrace", block(join(result.observed->crash->backtrace, "\n")));
    logs += folded("Kernel log", block(join(result.observed->kernel_log, "\n")));
    logs += folded("Context callback", block(join(result.observed->callbacks, "\n")));
    logs += folded("The process's last output", block(join(result.observed->output, "\n")));
  }
  return logs + folded("Other processes' log lines", block(join(result.other_log_lines, "\n")));
}

std::vector<Lines> behaviour_rows(const Report& report, const Result& result) {
  std::vector<Lines> rows;
  if (report.command != "doctor" && report.command != "explain")
    rows.push_back({"Expected", expected_behaviour(result)});
  Lines errors;
  for (const CallError& error : result.observed ? result.observed->errors : std::vector<CallError>{})
    errors.push_back(error_text(error));
  std::string actual = errors.empty() ? result.symptom : join(errors, ", then ");
  if (actual.empty() && result.exit_status) actual = text("the program's status was {}", *result.exit_status);
  rows.push_back({"Actual", actual.empty() ? text("{}: {}", result.name, name_of(result.outcome)) : actual});
  if (result.recovery) rows.push_back({"Afterwards", recovery_text(*result.recovery)});
  if (report.command == "probe" || report.command == "run") {
    const Repeats repeats = result.repeats.value_or(Repeats{1, 1});
    rows.push_back({"Reproduction rate", text("{} of {}", repeats.same, counted(repeats.runs, "run"))});
  }
  return rows;
}

void add_leading(const Report& report, const Result& result, Parts& parts) {
  std::vector<Lines> rows{{"What", "Details"}};
  const Device* device = device_of(report, result);
  if (device != nullptr) rows.push_back({"Device", device_title(*device)});
  append(rows, result.replay ? replay_ticket_rows(report, result, *result.replay) : behaviour_rows(report, result));
  parts.push_back({Rank::essential, table(rows)});
  if (result.replay) parts.push_back({Rank::essential, replay_markdown(report, result, *result.replay)});
  if (!result.command.empty()) parts.push_back({Rank::essential, "To reproduce:\n\n" + block(result.command, "sh")});
  if (result.owner == Owner::driver || result.owner == Owner::hardware ||
      (result.replay && result.replay->verdict == Blame::driver && !result.replay->is_tied())) {
    const Tracker* tracker = device != nullptr ? tracker_for(*device) : nullptr;
    parts.push_back(
        {Rank::essential, tracker == nullptr
                              ? "**Where to report it:** to whoever supplied this driver.\n\n"
                              : text("**Where to report it:** {}, at <{}>. Besides this file they want {}.\n\n",
                                     tracker->vendor, tracker->address, tracker->also_wants)});
  }
  parts.push_back({Rank::important, bullets(result.meaning)});
  std::set<std::string> said_before;
  for (std::size_t i = 0; i < result.findings.size(); ++i) {
    const std::string finding = finding_markdown(result.findings[i], said_before, is_merged(result));
    parts.push_back(i == 0 ? Part{Rank::essential, finding}
                           : Part{Rank::useful, folded("Also: " + finding_title(result.findings[i]), finding)});
  }
  parts.push_back({Rank::important, folded("Measurements and notes", bullets(detail_lines(result)))});
  parts.push_back({Rank::important, logs_markdown(result)});
  if (result.replay) return;
  parts.push_back({Rank::important, folded("The kernel's source", block(result.kernel_source, "c"))});
  std::string program;
  for (const auto& [name, content] : result.reproducer_files)
    program += code_span(name) + "\n\n" + block(content, "cpp");
  if (!program.empty())
    parts.push_back({Rank::important, folded("A standalone reproducer",
                                             text("Save these files in one folder and run `{} && ./a.out`.\n\n{}",
                                                  export_build_command, program))});
}

void add_others(const Report& report, const Result* leading, bool is_brief, Parts& parts) {
  std::vector<Device> groups = report.devices;
  groups.emplace_back();  // for results that belong to no device
  for (const Device& device : groups) {
    const std::vector<const Result*> results = results_on(report, device);
    if (results.empty() || report.results.size() == 1) continue;
    std::vector<Lines> rows{{"Name", "Outcome", "What showed", "Cause"}};
    for (const Result* result : results) {
      if (is_brief && result->findings.empty() && result->symptom.empty() && headline(*result).empty()) continue;
      rows.push_back({result->name, std::string(name_of(result->outcome)),
                      result->symptom.empty() ? headline(*result) : result->symptom,
                      result->findings.empty() ? "" : finding_title(result->findings.front())});
    }
    const std::string title = device.id.empty() ? "All checks" : text("{} {}", device.id, device_title(device));
    const std::string overview = (report.command == "probe" ? bullets(summarise(results)) : "") + table(rows);
    parts.push_back(
        {Rank::important, leading != nullptr ? folded(title, overview) : text("## {}\n\n{}", plain(title), overview)});
    for (const Result* result : results) {
      const bool was_planned = is_brief && !result->correct_code_failed && result->owner != Owner::driver &&
                               result->owner != Owner::hardware;
      if (result == leading || result->findings.empty() || was_planned) continue;
      std::set<std::string> said_before;
      const std::string details = finding_markdown(result->findings.front(), said_before) +
                                  bullets(detail_lines(*result)) + block(result->command, "sh") +
                                  logs_markdown(*result) + block(result->kernel_source, "c");
      parts.push_back(
          {result->owner == Owner::program ? Rank::spare : Rank::useful,
           folded(text("{} {}: {}", device.id, result->name, name_of(result->findings.front().cause)), details)});
    }
  }
}

std::string assemble(const Parts& parts) {
  const std::string notice = "Some details were left out to fit a ticket. A report saved as JSON has them all.\n";
  std::vector<std::size_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return parts[a].rank < parts[b].rank; });
  std::vector<bool> kept(parts.size());
  std::size_t room = markdown_limit - notice.size();
  for (const std::size_t i : order) {
    kept[i] = parts[i].markdown.size() <= room;
    if (kept[i]) room -= parts[i].markdown.size();
  }
  std::string whole;
  for (std::size_t i = 0; i < parts.size(); ++i) whole += kept[i] ? parts[i].markdown : "";
  return std::count(kept.begin(), kept.end(), false) > 0 ? whole + notice : whole;
}

}  // namespace

std::string to_markdown(const Report& report, bool verbose) {
  const bool is_brief = report.command == "probe" && !verbose;
  Parts parts{{Rank::essential, text("# {}\n\n", plain(suggested_title(report)))}};
  if (!report.results.empty() || report.devices.empty() == report.reproducers.empty())
    parts.push_back({Rank::essential, text("**Verdict:** {}\n\n", plain(verdict(report)))});
  if (report.interrupted)
    parts.push_back({Rank::essential, "The run was interrupted, and this is the report so far.\n\n"});
  if (report.changes) {
    std::vector<Lines> rows{{"What changed", "Before", "After"}};
    for (const Change& change : *report.changes) rows.push_back({change.subject, change.before, change.after});
    parts.push_back(
        {Rank::important, report.changes->empty() ? "Nothing changed between the two reports.\n\n" : table(rows)});
  }
  const Result* leading = leading_result(report);
  if (leading != nullptr && (leading->outcome != Outcome::skipped || leading->replay))
    add_leading(report, *leading, parts);
  add_others(report, leading, is_brief, parts);
  std::vector<Lines> catalogue{{"Reproducer", "What it does", "Risk", "Parameters"}};
  for (const ReproducerInfo& reproducer : report.reproducers) {
    Lines parameters;
    for (const ParameterInfo& parameter : reproducer.parameters)
      parameters.push_back(text("{}={}", parameter.name, number_text(parameter.usual)));
    catalogue.push_back({reproducer.name, reproducer.summary, reproducer.risk, join(parameters, ", ")});
  }
  parts.push_back({Rank::important, table(catalogue)});
  parts.push_back({Rank::important, bullets(report.notes)});
  parts.push_back({Rank::essential, folded("System", system_markdown(report))});
  for (const Device& device : report.devices) {
    const std::string title = text("Device {}: {}", device.id, device.name);
    parts.push_back({Rank::important, report.command == "devices"
                                          ? text("## {}\n\n{}", plain(title), device_markdown(device, false))
                                          : folded(title, device_markdown(device, is_brief))});
  }
  parts.push_back(
      {Rank::essential, text("Made by cldiag {}{} with {}\n\n", plain(report.version),
                             report.date.empty() ? "" : " on " + plain(report.date),
                             code_span(report.command_line.empty() ? report.command : report.command_line))});
  return assemble(parts);
}

}  // namespace cldiag
