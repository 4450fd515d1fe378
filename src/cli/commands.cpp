#include "cldiag/cli/commands.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/version.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/job.hpp"
#include "cldiag/os/this_process.hpp"
#include "deliver.hpp"
#include "inputs.hpp"

namespace cldiag {
namespace {

struct Command {
  std::string_view name;
  Status (*run)(const Options&, Report&);
};

constexpr Command command_table[] = {
    {"devices", devices_command}, {"list", list_command},     {"probe", experiment_command},
    {"run", experiment_command},  {"watch", watch_command},   {"explain", explain_command},
    {"doctor", doctor_command},   {"report", report_command}, {"export", export_command},
    {"replay", replay_command},   {"reduce", reduce_command}, {"record", record_command},
    {"hunt", hunt_command},
};

}  // namespace

Status run_command_line(const Lines& arguments) {
  std::optional<Options> options = parse_options(arguments);
  if (!options) return Status::ok;
  log::set_verbose(options->verbose);
  os::remove_leftovers();
  protect_inputs(*options);
  check_destinations(*options);
  // A watched program must inherit signals as they are, and they are then its own to handle.
  if (!options->supervises_program()) os::catch_interrupts();
  std::optional<os::JobMember> rank;
  if (options->supervises_program()) rank.emplace();

  Report report{report_schema, options->command, std::string(version()), "cldiag", today()};
  for (const std::string& argument : arguments) report.command_line += " " + shell_word(argument);
  const std::string reserved =
      options->report_folder.empty()
          ? ""
          : reserve_report(options->report_folder, {.command = report.command, .version = report.version});
  Status status = Status::internal;
  try {
    for (const Command& command : command_table) {
      if (command.name == options->command) status = command.run(*options, report);
    }
  } catch (const Refusal&) {
    if (!reserved.empty()) os::remove_tree(reserved);
    throw;
  }
  if (!reserved.empty()) options->reports.push_back(reserved);
  if (os::interrupted()) {
    report.interrupted = true;
    status = Status::interrupted;
  }
  const bool program_passed = !report.results.empty() && report.results.front().exit_status == 0;
  if (!deliver(std::move(report), *options) && status == Status::ok) status = Status::internal;
  os::remove_leftovers();  // Of the helpers that this run had to end.
  if (rank && program_passed && status != Status::ok) rank->await_others();
  return status;
}

}  // namespace cldiag
