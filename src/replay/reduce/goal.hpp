// The failure that a reduction has to keep, and the test of a candidate against it.
#pragma once

#include "cldiag/replay/replay.hpp"

namespace cldiag::replay {

/// A finding of the checks.
struct Fault {
  std::string signature;
  std::string line;            ///< Its text.
  std::uint64_t overruns = 0;  ///< Of a guard zone, the bytes that changed.
};

struct Goal {
  Device device;
  Outcome outcome = Outcome::silent;  ///< `silent` for wrong results, and for a fault that the checks find.
  std::string signature;              ///< The signal or the error code; or the fault's cause and what it touches.
  bool in_build = false;
  int attempts = 1;                 ///< A failure that does not always show gets several.
  std::vector<Fault> faults;        ///< What the checks may find. Empty if they must find nothing.
  std::optional<Device> reference;  ///< Where it must end well.
  RunMode reference_mode = RunMode::as_captured;
  std::optional<Device> checker;
  std::string clang;  ///< Empty if there is none.
  bool clang_reads_kernel = false;
  bool is_described = false;  ///< If not, the next two are not known.
  Lines parameters;           ///< Each with its type.
  std::vector<Hazard> hazards;
  Lines warnings;
  double timeout = 10;
  double tolerance = usual_tolerance;
  std::string cache;
};

Goal goal_of(const Evaluation& evaluation, const Verdict& verdict, double timeout);

std::string to_json(Goal goal);
Goal goal_from_json(std::string_view source);

/// The first, cheap part of the test. It drops the arguments whose parameters are gone, and returns a hash of the
/// kernel's code; nothing if Clang refuses the candidate, or it brings in a new reason for results to differ, or a
/// file outside the folder.
std::optional<std::size_t> screen(const Goal& goal, Capture& candidate);

/// Takes the faults' lines from a capture whose source has changed.
void renew_faults(Goal& goal, const Capture& capture, Progress& progress);

enum class Altered { source, sizes };

/// Runs a candidate that `screen` has passed, and gives it its expected results.
bool still_fails(const Goal& goal, Capture& candidate, Altered altered, Progress& progress);

}  // namespace cldiag::replay
