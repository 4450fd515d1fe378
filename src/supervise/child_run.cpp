#include "cldiag/supervise/child_run.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/output_tail.hpp"
#include "cldiag/system/icd_list.hpp"

namespace cldiag {
namespace {

Moment moment_of(const Record& record) {
  Moment moment{record.entries(), record.last_calls(), record.submissions, record.completed_submissions,
                record.position};
  if (const double began = record.oldest_launch; began > 0 && began <= now_seconds())
    moment.launch_age = now_seconds() - began;
  return moment;
}

bool reached(const std::vector<Entry>& entries, std::string_view stage) {
  return std::any_of(entries.begin(), entries.end(),
                     [&](const Entry& entry) { return entry.topic == "stage" && entry.key == stage; });
}

Lines command_for(const ChildTask& task, const os::SharedMemory& memory) {
  Lines command{os::executable_path(), std::string(child_argument), task.task, memory.name()};
  for (const auto& [key, value] : task.request) command.push_back(text("{}={}", key, value));
  log::debug(text("starting a child: {}", join({command.begin() + 2, command.end()}, " ")));
  command.insert(command.begin(), task.wrapper.begin(), task.wrapper.end());
  return command;
}

}  // namespace

void add_device(ChildTask& task, const Device& device, std::string_view role) {
  task.request[text("{}-platform", role)] = device.platform;
  task.request[text("{}-name", role)] = device.name;
  task.request[text("{}-index", role)] = split(device.id, ':').back();
  add_once(task.drivers, device.icd);
}

IdleChild::IdleChild(const Device& device) : drivers_({device.icd}) {
  ChildTask task{"idle"};
  add_device(task, device, "own");
  process_.emplace(command_for(task, memory_), drivers_.environment());
}

ChildRun run_child(const ChildTask& task, Progress& progress) {
  const os::SharedMemory memory(sizeof(Record));
  Record& record = *static_cast<Record*>(memory.data());
  const PrivateIcdList drivers(task.drivers);
  os::Environment environment = task.environment;
  environment.insert(drivers.environment().begin(), drivers.environment().end());

  os::Process process(command_for(task, memory), environment);
  ChildRun run;
  run.process = process.id();
  OutputTail output(12);
  std::uint64_t beats = 0;
  double silence = 0;
  for (AwakeTimer timer; !process.exit();) {
    output.add(process.read(0.05));
    progress.update(record.done, record.total);
    run.interrupted = os::interrupted();
    if (run.interrupted) break;
    const double lap = timer.lap();
    silence = std::exchange(beats, record.beats) != beats || process.suspended() ? 0 : silence + lap;
    if (silence < task.timeout + std::min(record.allowance_ms / 1000.0, 3600.0)) continue;
    if (run.hung_for || reached(record.entries(), "recover")) break;
    run.hung_for = silence;
    run.moment = moment_of(record);
    if (!task.request.contains("recover")) break;
    record.rescue = 1;
    silence = 0;
  }
  const std::optional<os::Exit> exit = process.exit();
  if (!run.hung_for) run.moment = moment_of(record);
  run.unkillable = !process.kill();
  for (int blocks = 0; blocks < 4; ++blocks) output.add(process.read(0));
  run.output = output.lines();
  run.all_entries = record.entries();
  run.trace = record.crash;

  if (exit && exit->crash.empty() && record.beats == 0) {
    throw std::runtime_error(
        text("a child process could not start (exit status {}). {}", exit->status, join(run.output, " ")));
  }
  const bool finished = reached(run.moment.entries, "done") || reached(run.moment.entries, "recover");
  if (exit && !finished && !run.hung_for)
    run.crash = exit->crash.empty() ? text("exit status {}", exit->status) : exit->crash;
  if (run.unkillable)
    log::note(text("process {} is stuck in the driver and cannot be killed, so it keeps running", run.process));
  return run;
}

}  // namespace cldiag
