#include "cldiag/supervise/observe.hpp"

#include <algorithm>

#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/symbols.hpp"
#include "cldiag/os/this_process.hpp"

namespace cldiag {
namespace {

void read_growth(const Entry& entry, Growth& growth) {
  if (entry.key == "items") growth.items = entry.value;
  if (entry.key == "bytes") growth.bytes = entry.value;
  if (entry.key == "first-latency") growth.first_latency = entry.value;
  if (entry.key == "last-latency") growth.last_latency = entry.value;
}

void read_entry(const Entry& entry, Experiment& experiment) {
  Evidence& evidence = experiment.evidence;
  const std::string& topic = entry.topic;
  if (topic == "stage" && entry.key == "control") evidence.control = Control::failed;  // until the next stage begins
  if (topic == "stage" && entry.key == "fault" && evidence.control == Control::failed)
    evidence.control = Control::passed;
  // A reproducer that steps outward plants anew at each step, and the last one is what the driver met.
  if (const std::optional<FactKind> kind = from_name<FactKind>(entry.key); kind && topic == "plant")
    evidence.facts = {{*kind, {entry.text}}};
  if (topic == "step") experiment.steps.push_back({entry.value, Outcome::skipped});
  if (topic == "survived" && !experiment.steps.empty()) experiment.steps.back().outcome = Outcome::silent;
  if (topic == "damage") evidence.damage.push_back(entry.text);
  if (topic == "damage" && !experiment.steps.empty()) experiment.steps.back().damaged_neighbour = true;
  if (topic == "wrong") evidence.wrong_result = entry.text;
  if (topic == "callback") add_once(evidence.callbacks, std::string(trim(entry.text)));
  if (topic == "measure") experiment.measurements[entry.key] = entry.value;
  if (topic == "note") experiment.notes.push_back(entry.text);
  if (topic == "skip" || topic == "no-loader") experiment.skipped = entry.text;
  if (topic == "growth") read_growth(entry, evidence.growth ? *evidence.growth : evidence.growth.emplace());
  if (topic == "first-error") {
    evidence.launch_pending = entry.value >= 0 ? Answer::yes : Answer::no;
    if (entry.value >= 0) evidence.seconds_to_failure = entry.value;
    evidence.submissions = leading_integer(entry.text);
  }
  if (topic == "error") {
    const CallError error{entry.key, entry.whole<int>()};
    const auto same = [&](const CallError& one) { return one.call == error.call && one.code == error.code; };
    if (std::none_of(evidence.errors.begin(), evidence.errors.end(), same)) evidence.errors.push_back(error);
  }
}

void add_backtrace(const os::CrashTrace& trace, Crash& crash) {
  for (std::size_t i = 0; i < std::min<std::size_t>(trace.count, trace.frames.size()); ++i) {
    const auto& [name, offset] = trace.frames.at(i);
    const std::string module(name.begin(), std::ranges::find(name, '\0'));
    if (module == os::executable_path()) return;
    const std::vector<os::Symbol> symbols = os::symbols_at(module, offset);
    const std::string place = text("{}+0x{:x}", os::file_name(module), offset);
    if (i == 0) crash.library = os::file_name(module);
    crash.backtrace.push_back(
        symbols.empty() || symbols.back().function.empty() ? place : text("{} ({})", symbols.back().function, place));
  }
}

}  // namespace

Experiment observe(const ChildRun& run, const Device& device) {
  Experiment experiment;
  const Moment& moment = run.moment;
  experiment.interrupted = run.interrupted;
  experiment.enqueues = moment.submissions;
  Evidence& evidence = experiment.evidence;
  evidence.otherwise_correct = true;
  evidence.output = run.output;
  evidence.watchdog = device.watchdog;
  evidence.on_windows = os::is_windows();
  evidence.cpu_device = device.is_cpu();
  evidence.vendor = device.vendor;
  for (const Entry& entry : moment.entries) {
    if (entry.topic == "stage" && entry.key == "recover") break;
    read_entry(entry, experiment);
  }
  for (const Entry& entry : run.all_entries) {
    if (entry.topic == "recovery" && entry.value == 1) evidence.recovery = from_name<Recovery>(entry.key);
  }

  const std::string in_progress = call_in_progress(moment.calls);
  if (!run.crash.empty()) evidence.crash = Crash{run.crash, in_progress};
  if (evidence.crash && (evidence.facts.empty() || evidence.control == Control::failed))
    add_backtrace(run.trace, *evidence.crash);
  if (run.hung_for) evidence.hang = Hang{in_progress, *run.hung_for};
  if (!evidence.failed()) {
    if (evidence.control == Control::failed) evidence.control = run.interrupted ? Control::not_run : Control::passed;
    std::erase_if(experiment.steps, [](const Step& step) { return step.outcome == Outcome::skipped; });
    return experiment;
  }

  experiment.last_calls = moment.calls;
  evidence.completed_submissions = moment.completed_submissions;
  if (evidence.errors.empty()) {
    const bool launching =
        in_progress == "clEnqueueNDRangeKernel" && moment.submissions == moment.completed_submissions + 1;
    evidence.launch_pending = launching ? Answer::unknown : moment.launch_age ? Answer::yes : Answer::no;
    evidence.seconds_to_failure = moment.launch_age;
    evidence.submissions = moment.submissions;
  }
  if (!experiment.steps.empty() && experiment.steps.back().outcome == Outcome::skipped)
    experiment.steps.back().outcome = outcome_of(evidence, true);
  if (run.unkillable)
    experiment.notes.push_back(text("Process {} is stuck in the driver and could not be killed.", run.process));
  return experiment;
}

}  // namespace cldiag
