#include "cldiag/replay/run.hpp"

#include "cldiag/capture/folder.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "replay/player_child.hpp"

namespace cldiag::replay {

bool is_origin(const Capture& capture, const Device& device) {
  return device.platform == capture.origin.platform && device.name == capture.origin.device;
}

Runner::Runner(const Capture& capture, std::string cache) : capture_(capture), cache_(std::move(cache)) {
  recording::save_launch(capture, copy_.path());
  capture::save_source(capture.program, source_.path());
}

std::shared_ptr<const Lines> Runner::read_outputs(const std::string& folder) {
  Lines outputs;
  for (const CapturedMemory& object : capture_.memory) {
    const std::string file = folder + "/" + recording::launch_file("result", outputs.size());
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
  if (is_binary && !is_spirv(capture_.program) && !is_origin(capture_, device))
    run.symptom = "the binary was made for another device";
  if (is_binary && mode == RunMode::unoptimised) run.symptom = "a binary cannot be built again";
  run.unchecked = run.symptom;
  if (!run.symptom.empty()) return run;

  const os::TemporaryFolder work;
  ChildTask task = player_task("replay", run, timeout, cache_, work.path(), !capture_.program.headers.empty());
  task.request.insert({{"folder", copy_.path()}, {"source", source_.path()}});
  const auto [child, experiment, stage] = run_player(task, run, progress);
  run.in_build = stage == "build";
  run.seconds = experiment.measurements.contains("launch_seconds") ? experiment.measurements.at("launch_seconds") : 0;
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
  if (!child.interrupted) read_checks(task, run);
  return run;
}

}  // namespace cldiag::replay
