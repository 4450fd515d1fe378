#include "cldiag/report/text.hpp"

#include <algorithm>

#include "brief_finding.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "details.hpp"
#include "page.hpp"
#include "replay_details.hpp"
#include "summary.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

Tone tone_of(const Result& result) {
  if (result.correct_code_failed || result.recovery == Recovery::none) return Tone::bad;
  return result.outcome == Outcome::ok ? Tone::good : result.outcome == Outcome::skipped ? Tone::plain : Tone::warning;
}

/// Rival guesses come without their advice, unless verbose. Returns whether it left out more than that.
bool show_findings(Page& page, const Result& result, std::size_t indent, bool is_brief) {
  bool left_out = false;
  std::set<std::string> said_before;
  for (const Finding& finding : result.findings) {
    const bool in_full =
        page.verbose() || &finding == &result.findings.front() || finding.confidence != Confidence::possible;
    page.gap();
    Lines closing = sighting_lines(finding, is_merged(result));
    append(closing, closing_lines(finding, said_before));
    left_out =
        show_finding(page, finding, indent, in_full || measured(result, "processes") ? closing : Lines(), is_brief) ||
        left_out;
  }
  return left_out;
}

std::string reproducer_heading(const Result& result) {
  const std::string what = result.outcome == Outcome::skipped ? result.reason : result.symptom;
  return text("{}: {}{}{}", result.name, name_of(result.outcome),
              result.seconds ? text(" after {}", duration_text(*result.seconds)) : "",
              what.empty() ? "" : text(" ({})", what));
}

std::string watch_heading(const Report& report, const Result& result) {
  if (result.outcome == Outcome::skipped) return result.reason + ".";

  const bool unchecked = std::any_of(result.kernels.begin(), result.kernels.end(),
                                     [](const KernelCoverage& kernel) { return !kernel.checked; });
  // Rival guesses at one fault count as one.
  const auto sure = std::count_if(result.findings.begin(), result.findings.end(), [&](const Finding& finding) {
    return finding.confidence != Confidence::possible || measured(result, "processes");
  });
  const std::string failed_build = failed_build_text(result);
  return text("cldiag: {}{} in {}{}{}{}{}.", failed_build.empty() ? "" : failed_build + " Apart from that, ",
              result.findings.empty() ? unchecked ? "no finding in what was checked," : "no finding"
                                      : counted(std::max(static_cast<double>(sure), 1.0), "finding"),
              counted(measured(result, "launches").value_or(0), "launch", "launches"),
              measured(result, "processes")
                  ? " of " + counted(measured(result, "processes").value_or(0), "process", "processes")
                  : "",
              report.devices.empty()      ? ""
              : report.devices.size() > 1 ? text(" on {} devices", report.devices.size())
                                          : " on " + report.devices.front().name,
              result.suppressed.empty() ? "" : text(", and {} suppressed", result.suppressed.size()),
              result.exit_status.value_or(0) != 0 ? text("; the program's status was {}", *result.exit_status) : "");
}

std::string hunt_heading(const Result& result) {
  const auto known = std::ranges::count_if(result.findings, [](const Finding& one) { return !one.known.empty(); });
  return text("{} gave {}{}.", counted(measured(result, "programs").value_or(0), "program"),
              counted(std::ssize(result.findings) - known, "new finding"),
              known > 0 ? text(", beside {}", counted(known, "known defect")) : "");
}

void show_result(Page& page, const Result& result, const std::string& heading) {
  page.gap();
  page.paragraph(heading, 0, tone_of(result));
  const bool is_brief = !page.verbose() && result.name == "watch";
  const bool left_out = show_findings(page, result, 2, is_brief);
  page.gap();
  for (const std::string& line : detail_lines(result, is_brief)) page.paragraph(line, 2);
  if (left_out) page.line("With -v, cldiag says more of each finding.", 2);
  if (!page.verbose()) return;
  if (!result.last_calls.empty()) page.line("Last calls:", 2);
  for (const CallRecord& call : result.last_calls) page.line(call_text(call), 4);
  if (!result.observed) return;
  for (const auto& [title, lines] :
       {std::pair("Output:", &result.observed->output), std::pair("Kernel log:", &result.observed->kernel_log)}) {
    if (!lines->empty()) page.line(title, 2);
    for (const std::string& line : *lines) page.line(line, 4);
  }
}

void show_overview(Page& page, const std::vector<const Result*>& results) {
  std::vector<std::vector<Page::Cell>> rows;
  for (const Result* result : results) {
    const Finding* first = result->findings.empty() ? nullptr : &result->findings.front();
    const std::string cause = first == nullptr                           ? ""
                              : first->confidence == Confidence::certain ? std::string(name_of(first->cause))
                                                                         : finding_title(*first);
    rows.push_back(
        {{result->name}, {std::string(name_of(result->outcome)), tone_of(*result)}, {headline(*result)}, {cause}});
  }
  page.table(rows, 2);
  page.gap();
  page.line("On this driver:", 0, Tone::strong);
  for (const std::string& line : summarise(results)) page.paragraph("- " + line, 2);
}

void show_experiments(Page& page, const Report& report) {
  for (const Device& device : report.devices) {
    const std::vector<const Result*> results = results_on(report, device);
    if (results.empty()) continue;
    page.gap();
    page.paragraph(text("{}  {}", device.id, device_title(device)), 0, Tone::strong);
    if (report.command == "probe") show_overview(page, results);
    for (const Result* result : results) {
      if (report.command != "probe" || page.verbose()) show_result(page, *result, reproducer_heading(*result));
    }
  }
}

void show_replay(Page& page, const Report& report, const Result& result, const Replay& replay) {
  page.paragraph(replay.summary, 0, replay.verdict == Blame::nothing ? Tone::good : Tone::warning);
  if (!replay.launch.empty()) page.paragraph(text("The launch is {}.", replay.launch), 2);
  page.gap();
  for (const std::string& code : {result.kernel_source, replay.calls}) {
    page.gap();
    for (const std::string& line : code.size() < 4000 ? split(code, '\n') : Lines{}) {
      if (!line.empty()) page.line(replaced(line, "\t", "  "), 4);
    }
  }
  show_findings(page, result, 2, false);
  page.gap();
  std::vector<std::vector<Page::Cell>> rows;
  for (const Lines& row : replay_table(replay)) {
    std::vector<Page::Cell>& cells = rows.emplace_back();
    for (const std::string& cell : row) cells.push_back({cell});
  }
  page.table(rows, 2);
  page.gap();
  for (const Device& device : report.devices) page.paragraph(text("{} is {}.", device.id, device_title(device)), 2);
  page.paragraph(comparison_text(replay), 2);
  for (const std::string& note : result.notes) page.paragraph(note, 2);
}

void show_devices(Page& page, const Report& report) {
  for (const Device& device : report.devices) {
    page.gap();
    page.paragraph(text("{}  {}", device.id, device_title(device)), 0, Tone::strong);
    std::vector<std::vector<Page::Cell>> rows{
        {{"type"},
         {text("{}, {}, {}{}", device.type, device.version, bytes_text(device.memory_bytes),
               device.shares_host_memory ? " shared with the host" : "")}},
        {{"watchdog"}, {watchdog_text(device.watchdog)}}};
    if (!device.is_cpu()) rows.push_back({{"display"}, {std::string(name_of(device.display))}});
    if (device.busy != Answer::unknown) rows.push_back({{"busy"}, {std::string(name_of(device.busy))}});
    if (!device.pci.empty()) rows.push_back({{"pci"}, {device.pci}});
    if (page.verbose()) {
      rows.push_back({{"library"}, {device.icd}});
      for (const auto& [key, value] : device.properties) rows.push_back({{key}, {value}});
    }
    page.table(rows, 5);
  }
  page.gap();
  for (const Driver& driver : report.system.drivers) {
    if (!driver.problem.empty()) page.paragraph(problem_text(driver));
  }
  if (page.verbose()) page.paragraph("Loader: " + report.system.loader);
}

void show_explanation(Page& page, const Result& result) {
  if (result.first_error) page.paragraph(error_text(*result.first_error), 0, Tone::strong);
  for (const std::string& line : result.meaning) page.paragraph(line, 2);
  page.gap();
  if (result.findings.size() > 1) page.line("The causes, most probable first:");
  show_findings(page, result, 2, false);
  page.gap();
  for (const std::string& line : detail_lines(result)) page.paragraph(line);
}

void show_checks(Page& page, const Report& report) {
  bool healthy = true;
  for (const Result& result : report.results) {
    const std::string label = text("{:<8} {}", name_of(result.outcome), result.name);
    if (result.findings.empty()) {
      page.paragraph(headline(result).empty() ? label : text("{}: {}", label, headline(result)), 0, Tone::plain, 9);
      continue;
    }
    healthy = false;
    page.line(label, 0, Tone::bad);
    std::set<std::string> said_before;
    for (const Finding& finding : result.findings)
      show_finding(page, finding, 9, closing_lines(finding, said_before), false);
  }
  page.gap();
  if (healthy && !report.interrupted)
    page.line(text("Nothing is wrong with the installation: {} usable.",
                   counted(static_cast<double>(report.devices.size()), "device is", "devices are")),
              0, Tone::good);
}

void show_changes(Page& page, const std::vector<Change>& changes) {
  if (changes.empty()) page.line("Nothing changed between the two reports.");
  for (const Change& change : changes) {
    page.line(change.subject, 0, Tone::strong);
    page.paragraph("before: " + change.before, 2, Tone::plain, 8);
    page.paragraph("after:  " + change.after, 2, Tone::plain, 8);
  }
}

void show_reproducers(Page& page, const Report& report) {
  for (const ReproducerInfo& reproducer : report.reproducers) {
    page.line(text("{}{}", reproducer.name,
                   reproducer.risk == "none"
                       ? ""
                       : text("  [risk: {}{}]", reproducer.risk, reproducer.in_probe ? "" : "; never in probe")),
              0, Tone::strong);
    page.paragraph(reproducer.summary, 4);
    for (const ParameterInfo& parameter : reproducer.parameters) {
      const bool bytes = parameter.usual >= 0x1p28;
      page.paragraph(text("{}={}: {}", parameter.name,
                          bytes ? replaced(bytes_text(parameter.usual), " ", "") : number_text(parameter.usual),
                          parameter.meaning),
                     6);
    }
  }
}

}  // namespace

std::string to_text(const Report& report, const TextStyle& style) {
  Page page(style);
  if (report.changes) {
    show_changes(page, *report.changes);
  } else if (report.results.size() == 1 && report.results.front().replay) {
    show_replay(page, report, report.results.front(), report.results.front().replay.value_or(Replay{}));
  } else if (report.command == "explain") {
    for (const Result& result : report.results) show_explanation(page, result);
  } else if (report.command == "watch" || report.command == "record") {
    for (const Result& result : report.results) show_result(page, result, watch_heading(report, result));
  } else if (report.command == "hunt") {
    for (const Result& result : report.results) show_result(page, result, hunt_heading(result));
  } else if (report.command == "doctor") {
    show_checks(page, report);
  } else if (report.command == "devices") {
    show_devices(page, report);
  } else if (report.command == "list") {
    show_reproducers(page, report);
  } else {
    show_experiments(page, report);
  }
  page.gap();
  for (const std::string& note : report.notes) page.paragraph(note);
  if (report.interrupted) page.line("Interrupted: this is the report so far.", 0, Tone::warning);
  return page.str().ends_with("\n\n") ? page.str().substr(0, page.str().size() - 1) : page.str();
}

}  // namespace cldiag
