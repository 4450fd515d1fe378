// `probe` and `run`: reproducers on each chosen device.
#include <algorithm>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/report/repeats.hpp"
#include "cldiag/reproducers/export.hpp"
#include "cldiag/reproducers/parameters.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "cldiag/supervise/resets.hpp"
#include "cldiag/supervise/runner.hpp"
#include "cldiag/supervise/safety.hpp"
#include "machine.hpp"

namespace cldiag {
namespace {

class Battery {
 public:
  Battery(const Options& options, Report& report)
      : options_(options),
        report_(report),
        kernel_log_(options.kernel_log),
        consent_(Consent::on_terminal(options.yes)) {
    if (options.command == "probe") defects_ = known_defects();
    if (const KnownDefect* named = find_known_defect(options.reproducer)) defects_ = {named, 1};
    if (options.command == "run" && !defects_.empty() && !options.settings.empty())
      throw Refusal(text("{} is a known defect, which has no parameters", options.reproducer));
    if (options.command == "run" && defects_.empty()) {
      chosen_ = {&find_reproducer(options.reproducer)};
      settings_ = parse_settings(*chosen_.front(), options.settings);
    }
    for (const Reproducer& reproducer : reproducers()) {
      if (options.command == "probe" && reproducer.in_probe()) chosen_.push_back(&reproducer);
    }
  }

  void run_on(const Device& device, const Inventory& inventory) {
    Runner runner(device, inventory.devices, kernel_log_, options_.hang_seconds(), options_.quick);
    // Ask first, so that the user can then walk away.
    for (const Reproducer* reproducer : chosen_) consent_.objection(reproducer->risk, device);
    for (const KnownDefect& defect : defects_) consent_.objection(replay::risk_of(defect, device), device);
    if (chosen_.size() > 1 && !device.is_cpu()) runner.keep_driver_loaded();
    std::string lost;
    for (std::size_t i = 0; i < chosen_.size() && !os::interrupted(); ++i) {
      const Reproducer& reproducer = *chosen_[i];
      const std::string label = text("{} {}{}", device.id, reproducer.name,
                                     chosen_.size() > 1 ? text(" ({}/{})", i + 1, chosen_.size()) : "");
      const Values parameters =
          resolve_parameters(reproducer, settings_, options_.quick, device, os::available_memory());
      const std::string objection = lost.empty() ? consent_.objection(reproducer.risk, device) : lost;
      std::vector<Result> runs;
      do {
        runs.push_back(make_result(
            std::string(reproducer.name), device.id,
            objection.empty() ? run_safely(runner, reproducer, parameters, device, label) : Experiment{objection}));
      } while (std::ssize(runs) < runs_wanted(runs.front()) && runs.back().outcome != Outcome::skipped &&
               runs.back().recovery != Recovery::none);
      Result& result = report_.results.emplace_back(worst_of(runs));
      result.parameters = parameters;
      if (!result.findings.empty()) add_reproduction(reproducer, device, result);
      if (result.recovery == Recovery::none) lost = text("the device did not recover after {}", reproducer.name);
    }
    if (lost.empty() && !os::interrupted())
      append(report_.results,
             replay::run_known_defects(defects_, device, {.runs = options_.repeat, .timeout = options_.hang_seconds()},
                                       consent_));
  }

  std::string kernel_log_problem() const { return kernel_log_.problem(); }

 private:
  int runs_wanted(const Result& first) const {
    return std::max(options_.repeat, options_.command == "probe" ? runs_needed(first) : 1);
  }

  void add_reproduction(const Reproducer& reproducer, const Device& device, Result& result) const {
    result.command = text("cldiag run {} --device {}", reproducer.name, device.id);
    for (const Parameter& parameter : reproducer.parameters) {
      const double value = result.parameters.at(std::string(parameter.name));
      if (value != parameter.usual) result.command += text(" --set {}={}", parameter.name, number_text(value));
    }
    if (options_.timeout) result.command += " --timeout " + number_text(*options_.timeout);
    result.kernel_source = kernel_source(reproducer);
    if (result.owner == Owner::driver)
      result.reproducer_files =
          export_files(reproducer, result.parameters, device, options_.hang_seconds(), result.measurements);
  }

  static Experiment run_safely(Runner& runner, const Reproducer& reproducer, const Values& parameters,
                               const Device& device, const std::string& label) {
    const bool counts_resets =
        (reproducer.risk == Risk::reset || reproducer.risk == Risk::hang) && device.watchdog.reset_limit;
    if (counts_resets) wait_for_reset_limit(device);
    if (os::interrupted()) return {"interrupted"};
    const FreezeNote note(text("{} on {} {}", reproducer.name, device.id, printable(device.name)));
    Progress progress(label);
    Experiment experiment = runner.run(reproducer, parameters, progress);
    const bool context_lost = experiment.evidence.failed() && experiment.evidence.recovery != Recovery::same_queue;
    if (counts_resets && (context_lost || experiment.interrupted)) remember_reset();
    return experiment;
  }

  const Options& options_;
  Report& report_;
  KernelLog kernel_log_;
  Consent consent_;
  std::vector<const Reproducer*> chosen_;
  std::span<const KnownDefect> defects_;
  Values settings_;
};

}  // namespace

Status experiment_command(const Options& options, Report& report) {
  Battery battery(options, report);
  const Inventory inventory = survey_machine(options, report);
  if (os::interrupted()) return Status::interrupted;
  if (!choose_devices(options, inventory, report)) return Status::unexamined;
  report.system.kernel_log_problem = battery.kernel_log_problem();
  for (const Driver& driver : inventory.drivers) {
    if (driver.platforms.empty())
      report.notes.push_back(
          text("The driver {} was left out ({}). To find out why: cldiag doctor", driver.icd.origin, driver.problem));
  }
  if (!battery.kernel_log_problem().empty() &&
      !std::all_of(report.devices.begin(), report.devices.end(), std::mem_fn(&Device::is_cpu))) {
    report.notes.push_back(
        text("The kernel log could not be read ({}), so the diagnosis does not use it.", battery.kernel_log_problem()));
  }
  for (const Device& device : report.devices) {
    if (!os::interrupted()) battery.run_on(device, inventory);
  }

  const auto any = [&](auto test) { return std::any_of(report.results.begin(), report.results.end(), test); };
  if (any([](const Result& result) { return result.correct_code_failed || result.recovery == Recovery::none; }))
    return Status::wrong;
  // A script that asks `probe` whether the machine is healthy gets the same answer as before a defect became known.
  if (options.command == "run" && any(shows_known_defect)) return Status::wrong;
  return any([](const Result& result) { return result.outcome != Outcome::skipped; }) ? Status::ok : Status::unexamined;
}

}  // namespace cldiag
