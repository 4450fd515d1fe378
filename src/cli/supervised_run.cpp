#include "supervised_run.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/os/attachment.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "ctest_names.hpp"
#include "device_notes.hpp"
#include "machine.hpp"
#include "watch_result.hpp"

namespace cldiag {
namespace {

/// Its runtime lists OpenCL's devices even if it then takes another interface.
bool seems_to_use_sycl(const Lines& command) {
  constexpr std::size_t most_bytes = std::size_t{1} << 28;
  return os::environment("ONEAPI_DEVICE_SELECTOR") ||
         contains(os::read_file(command.at(0), most_bytes).value_or(""), "libsycl.so");
}

/// What the program used, as the inventory knows it: with its id, its watchdog and its address.
Device identify(const Device& seen, const Inventory& inventory) {
  std::vector<Device> alike;
  std::copy_if(inventory.devices.begin(), inventory.devices.end(), std::back_inserter(alike),
               [&](const Device& device) { return device.platform == seen.platform && device.name == seen.name; });
  if (alike.size() > 1) alike.front().pci.clear();  // Of several such cards it may have been any.
  return alike.empty() ? seen : alike.front();
}

/// Adds what the system knows to each process: its device's id and watchdog, and its lines of the kernel log.
Inventory add_system_evidence(const Options& options, KernelLog& kernel_log, WatchedRun& run, Report& report) {
  const auto failed = [](const Watched& one) { return one.experiment.evidence.failed(); };
  // Loading every driver takes a second, which a clean run with no report to save need not spend. A launcher such as
  // mpirun allows no more than that between its two signals.
  const bool hurried = !options.report_folder.empty() && run.exit.crash == "SIGTERM";
  const bool surveys =
      !hurried && (std::any_of(run.processes.begin(), run.processes.end(), failed) || options.format != Format::text ||
                   !options.reports.empty() || has_long_launch(run.processes.front().experiment.timings) ||
                   !run.processes.front().missing_extensions.empty());
  Inventory inventory =
      surveys ? survey_machine({.format = options.format, .reports = options.reports}, report) : Inventory{};
  report.system.kernel_log_problem = kernel_log.problem();
  for (Watched& watched : run.processes) {
    Evidence& evidence = watched.experiment.evidence;
    const Device& device = watched.device = identify(watched.device, inventory);
    const auto same = [&](const Device& known) {
      return known.platform == device.platform && known.name == device.name;
    };
    if (!device.name.empty() && std::none_of(report.devices.begin(), report.devices.end(), same))
      report.devices.push_back(device);
    evidence.watchdog = device.watchdog;
    evidence.vendor = device.vendor;
    evidence.on_windows = os::is_windows();
    watched.owner.pci = device.pci;
    if (evidence.failed()) kernel_log.collect(watched.owner, watched.experiment);
    if (evidence.failed() && !evidence.cpu_device && !kernel_log.problem().empty())
      watched.experiment.notes.push_back(text("The kernel log could not be read ({}).", kernel_log.problem()));
  }
  return inventory;
}

}  // namespace

WatchedRun supervise(const Options& options, const WatchSettings& settings, Report& report) {
  KernelLog kernel_log(options.kernel_log);
  WatchedRun run = watch_program(settings);
  const Inventory inventory = add_system_evidence(options, kernel_log, run, report);
  Experiment& experiment = run.processes.front().experiment;
  if (!run.saw_calls) {
    experiment.skipped =
        text("cldiag saw no OpenCL call, so it can say nothing about this program. It cannot see into programs that {}",
             os::programs_out_of_reach());
  }
  Result& result = report.results.emplace_back(watch_result(run, settings.suppressions));
  result.name = options.command;
  if (!run.saw_calls || (result.kernels.empty() && result.timings.empty() && seems_to_use_sycl(options.subject)))
    result.notes.emplace_back(
        "A SYCL program may have chosen Level Zero or CUDA. To make it use OpenCL, set "
        "ONEAPI_DEVICE_SELECTOR='opencl:*'.");
  if (!settings.launch_limit)
    append(result.remarks, watchdog_remarks(result.timings, inventory.devices, settings.watchdog));
  for (const std::string& extension : inventory.devices.empty() ? Lines{} : run.processes.front().missing_extensions)
    result.notes.push_back(devices_with(extension, inventory.devices));
  name_ctest_tests(options.subject, result);
  if (!run.ended_by_cldiag) result.exit_status = run.exit.status;
  if (!result.findings.empty()) result.command = report.command_line;
  report.interrupted = experiment.interrupted;
  return run;
}

Status status_of(const WatchedRun& run, const Report& report, bool is_incomplete) {
  if (report.interrupted) return Status::interrupted;
  if (run.ended_by_cldiag) return Status::wrong;
  if (run.exit.status != 0) return static_cast<Status>(run.exit.status);
  if (!report.results.front().findings.empty()) return Status::wrong;
  return !run.saw_calls || is_incomplete ? Status::unexamined : Status::ok;
}

}  // namespace cldiag
