// What is known of drivers' defects. Each is a folder in defects/, which the build puts into the executable.
#pragma once

#include <span>

#include "cldiag/diagnose/finding.hpp"

namespace cldiag {

struct KnownDefect {
  std::string name;
  std::string summary;
  std::vector<NamedDriver> seen_on;
  std::string report;  ///< The address of the public one, if there is one.
  std::string workaround;
  Lines triggers;  ///< What `hunt` leaves out of its programs on a device that shows it, and what `watch` looks for.
  std::string hidden_by_guards;  ///< A trigger that is sure to show it, unless the buffers have guard zones.
  int refused_with = 0;          ///< The error with which a driver that has it refuses the program.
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

/// "NVIDIA CUDA 580.178"
std::string driver_text(const NamedDriver& driver);
/// "These defects were seen on SUBJECT: ...", with the next step. Empty if none was seen on the device's driver.
std::string defects_seen_on(const Device& device, std::string_view subject);

/// What a driver's version alone gives away.
std::optional<Finding> defect_of_version(const Device& device);

}  // namespace cldiag
