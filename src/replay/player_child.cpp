#include "replay/player_child.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/report/json.hpp"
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

std::string checks_file(const std::string& work) { return work + "/report.json"; }

}  // namespace

int check_main(const Lines& arguments) {
  const bool has_clang = !optional_clang().empty();
  WatchedRun run = watch_program({.command = {arguments.begin() + 2, arguments.end()},
                                  .synchronous = true,
                                  .checks = {has_clang, has_clang, has_clang, has_clang},
                                  .timeout = parse_quantity(arguments.at(1)),
                                  .host_sites = false,
                                  .remarks_on_arithmetic = true,
                                  .foreign_modules = true});
  Watched& watched = run.processes.front();
  watched.experiment.notes = has_clang ? Lines{} : Lines{"Clang is not installed"};
  Result arithmetic = make_result("arithmetic", "", {.evidence = {.facts = watched.remarks, .with_bounds = true}});
  if (watched.has_unchecked_arithmetic) arithmetic.unchecked = "some of it";
  Report report{.command = "watch", .results = {make_result("watch", "", watched.experiment), arithmetic}};
  return os::write_in_place(arguments.front(), to_json(std::move(report))).empty() ? 0 : 1;
}

ChildTask player_task(const std::string& name, const Run& run, double timeout, const std::string& cache,
                      const std::string& work, bool has_includes) {
  const double compile_seconds = std::max(30.0, 10 * timeout);
  ChildTask task{
      name,
      {{"results", work}, {"mode", std::string(name_of(run.mode))}, {"compile-seconds", number_text(compile_seconds)}},
      {},
      timeout,
      {{"MESA_SHADER_CACHE_DISABLE", "true"}, {os::temporary_variable(), work}}};
  if (!cache.empty()) task.environment.insert({{"POCL_CACHE_DIR", cache}, {"CUDA_CACHE_PATH", cache}});
  // NVIDIA's cache does not notice that an included file has changed. Without it, each process starts 2 s later.
  if (has_includes) task.environment["CUDA_CACHE_DISABLE"] = "1";
  add_device(task, run.device, "own");
  if (run.mode == RunMode::checked || run.mode == RunMode::recorded_checked) {
    task.wrapper = {os::executable_path(), std::string(check_argument), checks_file(work), number_text(timeout)};
    task.timeout = 10 * compile_seconds;  // The wrapper ends a hang itself.
  }
  return task;
}

PlayerEnd run_player(const ChildTask& task, Run& run, Progress& progress) {
  if (run.device.watchdog.reset_limit) wait_for_reset_limit(run.device);
  PlayerEnd end{run_child(task, progress)};
  end.experiment = observe(end.child, run.device);
  end.stage = last_stage(end.child);
  run.evidence = end.experiment.evidence;
  run.evidence.otherwise_correct = false;
  run.outcome = outcome_of(run.evidence, false);
  run.symptom = symptom_of(run.evidence);
  if (run.device.watchdog.reset_limit && end.stage == "running" && run.failed()) remember_reset();
  return end;
}

void read_checks(const ChildTask& task, Run& run) {
  if (task.wrapper.empty()) return;
  const std::optional<std::string> saved = os::read_file(checks_file(task.request.at("results")), 64 << 20);
  run.unchecked = "the checks did not finish";
  if (!saved) return;
  const std::vector<Result> results = report_from_json(*saved).results;
  const Result& result = results.at(0);
  run.invalid_arithmetic = results.at(1).findings;
  run.has_checked_arithmetic = results.at(1).unchecked.empty();
  run.findings = result.findings;
  if (result.observed && result.observed->failed() && run.outcome != Outcome::skipped) {
    run.outcome = result.outcome;
    run.symptom = result.symptom;
  }
  const bool needs_launch = run.mode == RunMode::checked || measured(result, "launches").value_or(0) > 0;
  run.unchecked = !needs_launch                                     ? ""
                  : !result.notes.empty() && result.kernels.empty() ? result.notes.back()
                                                                    : "the kernel was not launched";
  for (const KernelCoverage& kernel : result.kernels) {
    run.unchecked = kernel.checked ? "" : kernel.partly_checked ? "they left out " + kernel.reason : kernel.reason;
    if (!kernel.checked && run.mode != RunMode::checked) run.unchecked += text(", in kernel '{}'", kernel.name);
    if (!kernel.checked) break;
  }
}

}  // namespace cldiag::replay
