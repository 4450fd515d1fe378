#include "cldiag/replay/run.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/supervise/child_run.hpp"
#include "cldiag/supervise/observe.hpp"
#include "cldiag/supervise/resets.hpp"
#include "cldiag/watch/watch.hpp"

namespace cldiag::replay {
namespace {

std::string last_stage(const ChildRun& child) {
  std::string stage;
  for (const Entry& entry : child.moment.entries) {
    if (entry.topic == "stage" && entry.key != "done") stage = entry.key;
  }
  return stage;
}

void read_checks(const std::string& file, Run& run) {
  const std::optional<std::string> saved = os::read_file(file, 64 << 20);
  run.unchecked = "the checks did not finish";
  if (!saved) return;
  const Result result = report_from_json(*saved).results.at(0);
  run.findings = result.findings;
  if (result.observed && result.observed->failed() && run.outcome != Outcome::skipped) {
    run.outcome = result.outcome;
    run.symptom = result.symptom;
  }
  run.unchecked = !result.notes.empty() && result.kernels.empty() ? result.notes.back() : "the kernel was not launched";
  for (const KernelCoverage& kernel : result.kernels) {
    run.unchecked = kernel.checked ? "" : kernel.partly_checked ? "they left out " + kernel.reason : kernel.reason;
    if (!kernel.checked) break;
  }
}

}  // namespace

int check_main(const Lines& arguments) {
  const bool has_clang = !optional_clang().empty();
  WatchedRun run = watch_program({.command = {arguments.begin() + 2, arguments.end()},
                                  .synchronous = true,
                                  .checks = {has_clang, has_clang, has_clang},
                                  .timeout = parse_quantity(arguments.at(1)),
                                  .host_sites = false});
  Watched& watched = run.processes.front();
  watched.experiment.notes = has_clang ? Lines{} : Lines{"Clang is not installed"};
  Report report{.command = "watch", .results = {make_result("watch", "", watched.experiment)}};
  return os::write_in_place(arguments.front(), to_json(std::move(report))).empty() ? 0 : 1;
}

bool is_origin(const Capture& capture, const Device& device) {
  return device.platform == capture.origin.platform && device.name == capture.origin.device;
}

Runner::Runner(const Capture& capture, std::string cache) : capture_(capture), cache_(std::move(cache)) {
  capture::save_launch(capture, copy_.path());
  capture::save_source(capture.program, source_.path());
}

std::shared_ptr<const Lines> Runner::read_outputs(const std::string& folder) {
  Lines outputs;
  for (const CapturedMemory& object : capture_.memory) {
    const std::string file = folder + "/" + capture::data_file("result", outputs.size());
    outputs.push_back(os::read_file(file, object.bytes).value_or(""));
    if (!object.parent && outputs.back().size() != object.bytes) return nullptr;
  }
  for (const std::shared_ptr<const Lines>& known : distinct_outputs_) {
    if (*known == outputs) return known;
  }
  return distinct_outputs_.emplace_back(std::make_shared<const Lines>(std::move(outputs)));
}

Run Runner::run(const Device& device, RunMode mode, double timeout, Progress& progress) {
  Run run{device, mode, Outcome::skipped};
  const bool is_binary = capture_.program.units.empty();
  if (is_binary && !is_origin(capture_, device)) run.symptom = "the binary was made for another device";
  if (is_binary && mode == RunMode::unoptimised) run.symptom = "a binary cannot be built again";
  run.unchecked = run.symptom;
  if (!run.symptom.empty()) return run;

  const os::TemporaryFolder work;
  const std::string report = work.path() + "/report.json";
  const double compile_seconds = std::max(30.0, 10 * timeout);
  ChildTask task{"replay",
                 {{"folder", copy_.path()},
                  {"source", source_.path()},
                  {"results", work.path()},
                  {"mode", std::string(name_of(mode))},
                  {"compile-seconds", number_text(compile_seconds)}},
                 {},
                 timeout,
                 // NVIDIA's cache does not notice that an included file has changed.
                 {{"POCL_CACHE_DIR", cache_},
                  {"MESA_SHADER_CACHE_DISABLE", "true"},
                  {"CUDA_CACHE_DISABLE", "1"},
                  {os::temporary_variable(), work.path()}}};
  add_device(task, device, "own");
  if (mode == RunMode::checked) {
    task.wrapper = {os::executable_path(), std::string(check_argument), report, number_text(timeout)};
    task.timeout = 10 * compile_seconds;  // The wrapper ends a hang itself.
  }
  if (device.watchdog.reset_limit) wait_for_reset_limit(device);
  const ChildRun child = run_child(task, progress);
  const Experiment experiment = observe(child, device);
  const std::string stage = last_stage(child);
  run.evidence = experiment.evidence;
  run.evidence.otherwise_correct = false;
  run.outcome = outcome_of(run.evidence, false);
  run.symptom = symptom_of(run.evidence);
  run.in_build = stage == "build";
  run.seconds = experiment.measurements.contains("launch_seconds") ? experiment.measurements.at("launch_seconds") : 0;
  if (device.watchdog.reset_limit && stage == "running" && run.failed()) remember_reset();
  if (!run.evidence.failed()) run.outputs = read_outputs(work.path());

  const auto skip = [&](const std::string& reason) {
    run.outcome = Outcome::skipped;
    run.symptom = reason;
  };
  if (child.interrupted) {
    skip("interrupted");
  } else if (!run.evidence.crash && !run.evidence.hang && run.evidence.failed() && stage != "running") {
    const std::string log = join(experiment.notes, " ");
    skip(run.evidence.errors.empty() ? run.evidence.wrong_result : run.symptom + (log.empty() ? "" : ", with " + log));
  } else if (run.evidence.failed() ? stage == "device" || stage == "start"
                                   : !run.outputs || !experiment.skipped.empty()) {
    skip(experiment.skipped.empty() ? "the driver did not start: " + run.symptom : experiment.skipped);
  }
  if (mode == RunMode::checked && !child.interrupted) read_checks(report, run);
  return run;
}

}  // namespace cldiag::replay
