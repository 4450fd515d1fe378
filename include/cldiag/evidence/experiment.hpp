#pragma once

#include <map>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/evidence.hpp"
#include "cldiag/evidence/launch.hpp"

namespace cldiag {

/// One distance of a reproducer that steps outward.
struct Step {
  double bytes = 0;
  Outcome outcome = Outcome::silent;
  bool damaged_neighbour = false;
};

/// One process of a reproducer that needs several.
struct Trial {
  std::string label;
  Outcome outcome = Outcome::ok;
  std::string symptom;
};

struct CallRecord {
  std::string call;
  std::optional<int> code;  ///< None if the call never returned.
  std::uint64_t repeats = 1;
  std::string site;
};

/// Launches from `launch.number` to `last`, all alike, that no good wait has confirmed.
struct PendingLaunch {
  Launch launch;
  std::uint64_t last = 0;
  double began = 0;
  bool checked = false;  ///< Every access of theirs is checked.
};

/// Whether the kernel checks covered a kernel that was launched.
struct KernelCoverage {
  std::string name;
  bool checked = false;  ///< All of its accesses were, in all of its launches.
  std::string reason;
  bool partly_checked = false;  ///< Then `reason` names what was left out.
  std::string advice;
  std::string program;      ///< A hash that tells kernels of one name apart.
  std::string suppression;  ///< The line that accepts what was not checked.
  std::string symbol;       ///< As in a Place.

  std::pair<std::string, std::string> identity() const { return {name, program}; }
};

/// The launches of one kernel on one device. Launches of a checked form do not count in the times.
struct KernelTiming {
  std::string kernel;
  std::string device;  ///< Its name.
  bool on_cpu = false;
  std::uint64_t launches = 0;
  std::uint64_t timed = 0;
  std::optional<double> total_seconds;  ///< Of all launches. If only some were timed, it is an estimate from those.
  std::optional<double> longest_seconds;
  std::optional<std::uint64_t> longest_launch;
};

/// Joins those of the same kernel and device, and puts the greatest total first.
void add_timings(std::vector<KernelTiming>& to, const std::vector<KernelTiming>& more);

using Values = std::map<std::string, double>;

/// A run as it was observed, before any diagnosis.
struct Experiment {
  std::string skipped;  ///< The reason, if it was.
  bool interrupted = false;
  double seconds = 0;
  std::optional<std::uint64_t> enqueues;
  Evidence evidence;
  Values measurements;
  std::vector<Step> steps;
  std::vector<Trial> trials;
  std::vector<CallRecord> last_calls;
  Lines notes;
  std::vector<PendingLaunch> launches;
  std::vector<CallError> refused;  ///< Calls that failed, and that the program survived.
  std::vector<KernelCoverage> kernels;
  std::vector<KernelTiming> timings;
  Lines not_covered;
  std::string coverage;   ///< What `watch` checked and what it did not, in one line.
  Lines other_log_lines;  ///< From the same time, but of other processes or devices.
};

}  // namespace cldiag
