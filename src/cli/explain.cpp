#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cldiag/base/lists.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/explain/log_reader.hpp"
#include "cldiag/explain/next_step.hpp"
#include "cldiag/explain/practice.hpp"
#include "cldiag/explain/spelling.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/log_owner.hpp"
#include "saved_report.hpp"

namespace cldiag {
namespace {

Evidence read_stream(std::FILE* stream, const std::string& name) {
  std::string block(1 << 18, '\0');
  try {
    return read_log([&] {
      const std::size_t got = os::interrupted() ? 0 : std::fread(block.data(), 1, block.size(), stream);
      if (std::ferror(stream) != 0 && !os::interrupted()) throw Refusal(std::strerror(errno));
      return std::string_view(block).substr(0, got);
    });
  } catch (const Refusal& refusal) {
    throw Refusal(text("cannot read {}: {}", name, refusal.what()));
  }
}

Evidence evidence_for(const std::string& subject) {
  if (subject == "-" || (subject.empty() && !os::is_terminal(stdin)))
    return read_stream(os::binary_input(), "standard input");
  const std::string choices =
      "explain takes a code (-36, CL_OUT_OF_RESOURCES, 0xffffffdc), a log file, or - for standard input";
  if (subject.empty()) throw Refusal(choices);
  if (!os::exists(subject)) {
    const std::optional<int> code = parse_code(subject);
    if (code) return {.errors = {{"", code}}};
    // A message pasted as the argument
    if (Evidence pasted = read_log_text(subject);
        contains(subject, " ") && (!pasted.errors.empty() || !pasted.kernel_log.empty() || pasted.logged_crash))
      return pasted;
    if (const std::optional<Cause> cause = from_name<Cause>(subject))
      throw Refusal(text("'{}' is one of cldiag's causes: {} {}", subject, meaning_of(*cause), choices));
    throw Refusal(text("'{}' is neither an OpenCL error code nor a file{}. {}", subject,
                       contains(subject, ' ') ? ", and as a message it holds no OpenCL error" : "", choices));
  }
  const os::File file = os::open_file(subject, "rb");
  if (!file) throw Refusal(text("cannot read {}: {}", subject, std::strerror(errno)));
  return read_stream(file.get(), subject);
}

std::vector<Match> matches_in(const Report& probe, const CallError& error) {
  std::vector<Match> matches;
  const auto same = [&](const CallError& one) {
    return (!error.code || one.code == error.code) && (error.call.empty() || one.call == error.call);
  };
  for (const Result& result : probe.results) {
    std::vector<CallError> errors = result.observed ? result.observed->errors : std::vector<CallError>{};
    if (result.first_error) errors.push_back(*result.first_error);
    if (!result.findings.empty() && std::any_of(errors.begin(), errors.end(), same)) {
      matches.push_back({result.name, result.device, result.findings.front().cause, result.symptom});
    }
  }
  return matches;
}

/// A kernel log has the faults of every program on the machine, and only the user knows which is theirs.
Lines process_notes(const Lines& kernel_log) {
  Lines processes;
  for (const std::string& line : kernel_log) {
    if (const std::optional<LoggedProcess> process = process_named_in(line))
      add_once(processes, process->name.empty() ? text("process {}", process->id)
                                                : text("{} (process {})", process->name, process->id));
  }
  if (processes.empty()) return {};
  return {
      text("The driver's lines name {}. A fault in another program does not explain a failure of yours, unless "
           "it affects the whole device.",
           listed(processes))};
}

/// A version says only what may be there. What a probe has seen comes with its workaround.
Lines known_defect_notes(const Evidence& evidence, const std::optional<Report>& probe) {
  Lines notes;
  for (const Result& result : probe ? probe->results : std::vector<Result>()) {
    const KnownDefect* defect = result.findings.empty() ? nullptr : find_known_defect(result.findings.front().known);
    if (defect != nullptr)
      notes.push_back(text("The probe saw the known defect {} on {}. {} {}", defect->name, result.device,
                           defect->summary, defect->workaround));
  }
  for (const auto& [platform, version] : notes.empty() ? evidence.named_drivers : std::vector<NamedDriver>())
    add_once(notes, defects_seen_on({.platform = platform, .driver = version},
                                    text("{}, which the log names", driver_text({platform, version}))));
  std::erase(notes, "");
  return notes;
}

}  // namespace

Status explain_command(const Options& options, Report& report) {
  const std::optional<Report> probe =
      options.other_report.empty() ? std::nullopt : std::optional(load_report(options.other_report));
  Experiment experiment;
  experiment.evidence = evidence_for(join(options.subject, " "));
  // A log may come from any system, and only a driver's line or a crash report in it tells which.
  if (experiment.evidence.kernel_log.empty() && !experiment.evidence.logged_crash)
    experiment.evidence.on_windows = os::is_windows();
  std::vector<CallError>& errors = experiment.evidence.errors;
  experiment.notes = unexplained_line_notes(experiment.evidence.kernel_log);
  append(experiment.notes, process_notes(experiment.evidence.kernel_log));
  const CallError first = errors.empty() ? CallError{} : errors.front();
  if (first.code == 0) errors.clear();

  Result& result = report.results.emplace_back(make_result("explain", "", experiment));
  result.seconds.reset();
  if (result.outcome == Outcome::silent) result.outcome = Outcome::error;
  result.next_command = next_command(experiment.evidence, result.findings);
  if (first.code) result.meaning = describe_code(*first.code);
  if (!first.code && result.findings.empty())
    result.notes.emplace_back("cldiag found no OpenCL error, no fault that a driver logged and no crash in this log.");
  append(result.notes, known_defect_notes(experiment.evidence, probe));
  if (probe && result.first_error) {
    result.matches = matches_in(*probe, *result.first_error);
    if (result.matches.empty())
      result.notes.push_back(text("No reproducer in {} gave this error.", options.other_report));
  }
  return Status::ok;
}

}  // namespace cldiag
