// What is known of drivers' defects. Each is a folder in defects/, which the build puts into the executable.
#pragma once

#include <span>

#include "cldiag/diagnose/finding.hpp"

namespace cldiag {

struct KnownDefect {
  struct Driver {
    std::string platform;
    std::string version;
  };

  std::string name;
  std::string summary;
  std::vector<Driver> seen_on;
  std::string report;  ///< The address of the public one, if there is one.
  std::string workaround;
  Lines triggers;  ///< What `hunt` leaves out of its programs on a device that shows it, and what `watch` looks for.
  std::string hidden_by_guards;  ///< A trigger that is sure to show it, unless the buffers have guard zones.
  bool can_hang = false;
  int attempts = 1;  ///< For one that does not show in every run.

  bool was_seen_on(const Device& device) const;
};

std::span<const KnownDefect> known_defects();
/// Null for another name.
const KnownDefect* find_known_defect(std::string_view name);
/// Those of its recording, by their names.
std::map<std::string, std::string> files_of(const KnownDefect& defect);
Finding finding_of(const KnownDefect& defect, Confidence confidence);

/// What a driver's version alone gives away.
std::optional<Finding> defect_of_version(const Device& device);

}  // namespace cldiag
