#include "cldiag/supervise/runner.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/observe.hpp"

namespace cldiag {
namespace {

std::string platform_number(const Device& device) { return split(device.id, ':').front(); }

Trial trial_of(const std::string& label, const Experiment& experiment) {
  return {label, outcome_of(experiment.evidence, !experiment.evidence.facts.empty()), symptom_of(experiment.evidence)};
}

std::string second_platform_for(const Device& device) {
  if (os::is_windows()) return "for a second, install Intel's CPU runtime for OpenCL";
  return contains(lower(device.icd), "pocl") ? "for a second, install mesa-opencl-icd and set RUSTICL_ENABLE=llvmpipe"
                                             : "for a second, install pocl-opencl-icd";
}

bool must_stop(const Experiment& experiment) {
  return experiment.interrupted || experiment.evidence.recovery == Recovery::none;
}

}  // namespace

Runner::Runner(Device device, const std::vector<Device>& all, KernelLog& kernel_log, double timeout, bool quick)
    : device_(std::move(device)), kernel_log_(kernel_log), timeout_(timeout), quick_(quick) {
  for (const Device& other : all) {
    if (other.id.ends_with(":0") && platform_number(other) != platform_number(device_)) others_.push_back(other);
  }
}

ChildTask Runner::task_for(const Reproducer& reproducer, const Cell& cell) const {
  ChildTask task{
      "reproduce",
      {{"reproducer", std::string(reproducer.name)}, {"stages", cell.stages}, {"timeout", number_text(timeout_)}},
      {},
      timeout_};
  for (const auto& [role, device] : {std::pair("own", cell.own), std::pair("other", cell.other)}) {
    if (device != nullptr) add_device(task, *device, role);
  }
  for (const auto& [key, value] : cell.parameters) {
    task.request["set-" + key] = number_text(value);
    if (key == "other_first" && value != 0) std::swap(task.drivers.front(), task.drivers.back());
  }
  return task;
}

Experiment Runner::run_cell(const Reproducer& reproducer, const Cell& cell, Progress& progress) {
  ChildTask task = task_for(reproducer, cell);
  task.request["recover"] = "yes";
  kernel_log_.skip_to_now();
  const ChildRun run = run_child(task, progress);
  Experiment experiment = observe(run, *cell.own);
  Evidence& evidence = experiment.evidence;
  evidence.platforms = cell.other != nullptr ? 2 : 1;
  evidence.other_drivers_loaded = cell.own->icd.empty() && !others_.empty();
  kernel_log_.collect({{run.process}, {os::file_name(os::executable_path())}, cell.own->pci}, experiment);
  if (!evidence.failed() || evidence.recovery || run.interrupted) return experiment;

  const ChildTask sanity = task_for(find_reproducer("sanity"), {cell.own, nullptr, "control"});
  ChildRun fresh = run_child(sanity, progress);
  // A driver may reset a device only once its last user has gone.
  if (idle_ && !fresh.interrupted && observe(fresh, *cell.own).evidence.failed()) {
    idle_.reset();
    fresh = run_child(sanity, progress);
  }
  experiment.interrupted = fresh.interrupted;
  if (!fresh.interrupted)
    evidence.recovery = observe(fresh, *cell.own).evidence.failed() ? Recovery::none : Recovery::new_process;
  return experiment;
}

Experiment Runner::run_across(const Reproducer& reproducer, Progress& progress) {
  const std::vector<Values> ways = trials_of(reproducer);
  Experiment shown = run_cell(reproducer, {&device_, nullptr, "control fault", ways.front()}, progress);
  std::vector<Trial> trials{trial_of("another context", shown)};
  if (!others_.empty() && !must_stop(shown) && shown.evidence.control == Control::passed) {
    Experiment across = run_cell(reproducer, {&device_, &others_.front(), "control fault", ways.back()}, progress);
    if (across.evidence.control == Control::passed) {
      trials.push_back(trial_of("another platform, " + others_.front().platform, across));
      if (must_stop(across) || (across.evidence.failed() && !shown.evidence.failed())) shown = across;
    } else {
      shown.interrupted = across.interrupted;
      shown.notes.push_back(
          text("A buffer from {} was not tried, because correct code already fails with both platforms loaded. To "
               "examine that, run: cldiag run mixed-platforms",
               others_.front().platform));
    }
  }
  shown.trials = trials;
  return shown;
}

Experiment Runner::run_matrix(const Reproducer& reproducer, Progress& progress) {
  Experiment shown;
  if (others_.empty()) {
    shown.skipped = "only one platform is usable; " + second_platform_for(device_);
    return shown;
  }
  shown = run_cell(reproducer, {&device_, nullptr, "control"}, progress);
  std::vector<Trial> trials{trial_of(device_.platform + " alone", shown)};
  const bool own_works = !shown.evidence.failed();
  bool stop = !own_works || shown.interrupted;
  int combined = 0;
  for (const Device& other : others_) {
    if (stop) break;
    const Experiment alone = run_cell(reproducer, {&other, nullptr, "control"}, progress);
    trials.push_back(trial_of(other.platform + " alone", alone));
    stop = alone.interrupted;
    for (const Values& ways : trials_of(reproducer)) {
      if (alone.evidence.failed() || stop) break;
      const bool other_first = ways.at("other_first") != 0;
      const bool null_properties = ways.at("null_properties") != 0;
      const bool threads = ways.at("threads") != 0;
      if (quick_ && (other_first != null_properties) == threads)
        continue;  // The other half still has every pair of choices.
      const std::string label = text("{} then {}, {} context properties, {}", (other_first ? other : device_).platform,
                                     (other_first ? device_ : other).platform, null_properties ? "NULL" : "explicit",
                                     threads ? "two threads" : "one thread");

      Experiment together = run_cell(reproducer, {&device_, &other, "fault", ways}, progress);
      together.evidence.control = Control::passed;
      together.measurements.insert(ways.begin(), ways.end());
      if (!together.interrupted) trials.push_back(trial_of(label, together));
      ++combined;
      stop = must_stop(together);
      if (together.evidence.failed() && (!shown.evidence.failed() || stop)) shown = together;
    }
  }
  if (own_works && combined == 0 && !stop) shown.skipped = "no other platform runs a correct program, even alone";
  shown.interrupted = os::interrupted();
  shown.trials = trials;
  return shown;
}

Experiment Runner::run(const Reproducer& reproducer, const Values& parameters, Progress& progress) {
  const double began = now_seconds();
  Experiment experiment = reproducer.plan == Plan::platform_matrix ? run_matrix(reproducer, progress)
                          : reproducer.plan == Plan::also_across_platforms
                              ? run_across(reproducer, progress)
                              : run_cell(reproducer, {&device_, nullptr, "control fault", parameters}, progress);
  experiment.seconds = now_seconds() - began;
  return experiment;
}

}  // namespace cldiag
