// `hunt`: runs generated programs whose right results the host computes, and reduces each failure to a folder.
#pragma once

#include <functional>

#include "cldiag/report/model.hpp"
#include "cldiag/supervise/safety.hpp"

namespace cldiag::hunt {

/// `straight` kernels have no loop and no barrier.
enum class Kind : std::uint8_t { commands, kernels, straight };
constexpr auto names(Kind /*tag*/) { return name_list("commands", "kernels", "straight-kernels"); }

struct Settings {
  std::vector<Device> devices;
  std::vector<Device> all_devices;  ///< Any CPU device may check a program.
  std::string folder;
  double budget = 600;                       ///< In seconds.
  std::uint64_t most_programs = UINT64_MAX;  ///< For each device.
  std::uint64_t seed = 1;
  std::vector<Kind> kinds;
  bool ignores_known = false;
  double timeout = 10;
  /// Gets the result of each finding once its folder is written, for its ticket.
  std::function<void(const Result&)> on_finding;
};

Result hunt(const Settings& settings, Consent& consent);

}  // namespace cldiag::hunt
