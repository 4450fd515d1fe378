#include "harmless.hpp"

#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/explain/opencl_lines.hpp"
#include "command_filter.hpp"
#include "secrets.hpp"

namespace cldiag {
namespace {

std::vector<Finding*> all_findings(Report& report) {
  std::vector<Finding*> all;
  for (Result& result : report.results) {
    for (std::vector<Finding>* findings : {&result.findings, &result.suppressed}) {
      for (Finding& finding : *findings) all.push_back(&finding);
    }
  }
  return all;
}

/// The names of the kernels, and of the tests that have no parameters.
std::set<std::string> shown_names(Report& report) {
  std::set<std::string> names;
  for (const Result& result : report.results) {
    for (const KernelCoverage& kernel : result.kernels) names.insert(kernel.name);
    for (const PendingLaunch& pending : result.launches) names.insert(pending.launch.kernel);
  }
  for (const Finding* finding : all_findings(report)) {
    names.insert(finding->place.kernel);
    for (const Sighting& process : finding->seen.first) {
      if (!contains(process.test, '[')) names.insert(process.test);
    }
  }
  return names;
}

/// Lines that follow `label` are the program's. One mark stands for each run of them that is not about OpenCL.
void keep_opencl_lines(Lines& lines, std::string_view label) {
  const std::string gap = text("{}{}", label, removed_mark);
  Lines kept;
  for (const std::string& line : lines) {
    const std::string part = line.starts_with(label) ? opencl_part(line.substr(label.size())) : "";
    const std::string shown = !line.starts_with(label) ? line : part.empty() ? gap : text("{}{}", label, part);
    if (shown != gap || kept.empty() || kept.back() != gap) kept.push_back(shown);
  }
  lines = std::move(kept);
}

void filter_output(Report& report) {
  // In a reproducer's process, nothing but the driver writes.
  if (is_among(report.command, {"probe", "run"})) return;
  for (Result& result : report.results) {
    if (result.observed) keep_opencl_lines(result.observed->output, "");
    if (report.command != "doctor" || result.name != "program") continue;
    for (Finding& finding : result.findings) keep_opencl_lines(finding.evidence, printed_label);
  }
}

/// Two of the recorded variables hold a compiler's options, and so the values of macros.
void filter_build_options(Report& report, CommandFilter& filter) {
  for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
    if (const auto found = report.system.environment.find(name); found != report.system.environment.end())
      found->second = filter.build_options(found->second);
    if (!report.changes) continue;
    for (Change& change : *report.changes) {
      if (!change.subject.ends_with(name)) continue;
      for (std::string* value : {&change.before, &change.after})
        *value = *value == "absent" ? *value : filter.build_options(*value);
    }
  }
}

/// In a report that was saved with --keep-private, a next step ends in the program's whole command.
void filter_next_steps(Report& report, CommandFilter& filter) {
  const auto filter_steps = [&](Lines& steps) {
    for (std::string& step : steps) {
      const std::size_t mark =
          std::min(step.find(" -- ", step.find("cldiag ")), step.find(" --args ", step.find("gdb ")));
      if (mark == npos || step.ends_with(" PROGRAM")) continue;
      const std::size_t start = step.find(' ', mark + 1) + 1;
      step.replace(start, npos, filter.program_command(step.substr(start)));
    }
  };
  for (Result& result : report.results) {
    filter_steps(result.notes);
    filter_steps(result.remarks);
  }
  for (Finding* finding : all_findings(report)) filter_steps(finding->advice);
}

}  // namespace

RemovedWords keep_harmless(Report& report) {
  RemovedWords removed;
  std::set<std::string> names = shown_names(report);
  for (const std::string& name : names) removed.spare(name);
  for (const Device& device : report.devices) removed.spare(text("{} {}", device.platform, device.name));
  for (const Finding* finding : all_findings(report)) {
    const Place& place = finding->place;
    removed.spare(join({place.name, place.site, place.other_site, place.path, place.other_path}, " "));
  }

  CommandFilter filter(std::move(names), report.existing_files, removed);
  report.command_line = filter.own_command(report.command_line);
  for (Result& result : report.results) result.command = filter.own_command(result.command);
  for (Finding* finding : all_findings(report)) {
    for (Sighting& process : finding->seen.first) {
      process.command = filter.program_command(process.command);
      // A process that gave itself a title has that for its name too.
      if (process.command.starts_with(shell_word(removed_mark))) process.name = removed_mark;
      process.test = filter.test_name(process.test);
    }
  }
  filter_next_steps(report, filter);
  filter_build_options(report, filter);
  report.existing_files = filter.files();
  filter_output(report);
  return removed;
}

}  // namespace cldiag
