#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "supervised_run.hpp"

namespace cldiag {
namespace {

void describe_recording(const recording::Finished& finished, const std::string& folder, Report& report) {
  Result& result = report.results.front();
  result.capture = folder;
  result.measurements["recorded_calls"] = static_cast<double>(finished.counts.calls);
  result.measurements["recorded_bytes"] = static_cast<double>(finished.bytes);
  report.notes.push_back(
      text("Recorded {} in {} ({}). That folder holds your kernels and all data that the program gave them, so read it "
           "before you pass it on.",
           finished.counts.summary(), os::typed_path(folder), bytes_text(static_cast<double>(finished.bytes))));
  append(report.notes, finished.gaps);
  if (!finished.other_folders.empty())
    report.notes.push_back(text("{} used OpenCL too. Each has a recording of its own, such as {}.",
                                counted(finished.other_folders.size(), "other process", "other processes"),
                                os::typed_path(finished.other_folders.front())));
  report.notes.push_back("To find the first command that goes wrong, run: cldiag replay " + os::typed_path(folder));
}

}  // namespace

Status record_command(const Options& options, Report& report) {
  if (options.subject.empty()) throw Refusal("record needs a program: cldiag record DIR -- PROGRAM [ARGS...]");
  capture::claim_folder(options.capture);
  const WatchedRun run =
      supervise(options,
                {.command = options.subject,
                 .guards = false,
                 .timeout = options.timeout,
                 .recording = {os::real_path(options.capture), static_cast<std::uint64_t>(options.capture_limit)}},
                report);
  const Result& result = report.results.front();
  recording::Finishing finishing{run.processes.front().process.id, result.symptom,
                                 result.findings.empty() ? "" : std::string(name_of(result.findings.front().cause)),
                                 site_name};
  replay::add_cleaning(finishing);
  std::optional<recording::Finished> finished;
  try {
    finished = recording::finish(options.capture, finishing);
    finished ? describe_recording(*finished, options.capture, report)
             : void(report.notes.emplace_back("Nothing was recorded, since the program made no OpenCL context."));
  } catch (const Refusal& refusal) {
    report.notes.push_back(
        text("The recording could not be finished: {}. It can still be replayed, but it has the paths "
             "of the program and all of its build options.",
             refusal.what()));
  }
  return status_of(run, report, !finished || !finished->is_whole);
}

}  // namespace cldiag
