#pragma once

#include <map>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/evidence.hpp"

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

enum class ArgumentKind : std::uint8_t { unset, value, buffer, null_buffer, local, shared_pointer };
constexpr auto names(ArgumentKind /*tag*/) { return name_list("unset", "value", "buffer", "null", "local", "svm"); }

/// Launches `first` to `last`, all alike, that no good wait has confirmed.
struct PendingLaunch {
  struct Argument {
    int index = 0;
    std::string name;
    ArgumentKind kind = ArgumentKind::unset;
    std::uint64_t bytes = 0;
  };
  std::string kernel;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::vector<std::uint64_t> range;
  std::vector<std::uint64_t> group;
  std::vector<Argument> arguments;
  double began = 0;
  std::uint32_t queue = 0;
};

/// Whether --bounds checked a kernel that was launched.
struct KernelCoverage {
  std::string name;
  bool checked = false;
  std::string reason;
};

/// The reason for a kernel that its program may have taken from a cache of its own.
constexpr std::string_view from_a_binary = "its program came from a binary";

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
  Lines not_covered;
  Lines other_log_lines;  ///< From the same time, but of other processes or devices.
};

}  // namespace cldiag
