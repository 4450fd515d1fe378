#pragma once

#include "cldiag/base/status.hpp"
#include "cldiag/cli/options.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

/// Runs the command that the arguments name, and delivers its report.
Status run_command_line(const Lines& arguments);

// Each command fills in the report.
Status devices_command(const Options& options, Report& report);
Status list_command(const Options& options, Report& report);
Status watch_command(const Options& options, Report& report);
Status hunt_command(const Options& options, Report& report);
Status record_command(const Options& options, Report& report);
Status replay_command(const Options& options, Report& report);
Status reduce_command(const Options& options, Report& report);
Status explain_command(const Options& options, Report& report);
Status doctor_command(const Options& options, Report& report);
Status report_command(const Options& options, Report& report);
Status export_command(const Options& options, Report& report);
/// `probe` and `run`
Status experiment_command(const Options& options, Report& report);

}  // namespace cldiag
