#pragma once

#include "cldiag/cli/options.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

/// Refuses a --report file that could not be written, before any work is spent on it.
void check_destinations(const Options& options);

/// Redacts the report, prints it and saves it. Tries every destination, and is false if one failed.
bool deliver(Report report, const Options& options);

/// Writes a file with a new name, which tells of this run even if it never ends. Returns its path.
std::string reserve_report(const std::string& folder, Report report);

}  // namespace cldiag
