#pragma once

#include "cldiag/os/host.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

/// Removes user and host names, home paths, serial numbers, UUIDs, and passwords and tokens that have a label.
std::string redacted(std::string value, const os::Identity& identity);

/// Does so throughout the report, and drops other processes' log lines. This is enough for the user's own terminal.
void redact_names(Report& report, const os::Identity& identity);

/// Makes the report safe to post. Beyond redact_names, it keeps only what is known to be harmless of each command
/// line, and only the lines about OpenCL of the program's output.
void redact(Report& report, const os::Identity& identity);

}  // namespace cldiag
