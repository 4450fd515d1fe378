#pragma once

#include "cldiag/replay/verdict.hpp"
#include "cldiag/supervise/safety.hpp"

namespace cldiag::replay {

struct Settings {
  std::vector<Device> devices;
  int runs = 3;
  double timeout = 10;
  double tolerance = usual_tolerance;
  bool devices_chosen = false;
};

/// Runs the capture on each device: as it is, under the checks, without the optimiser, and with two fills.
Evaluation evaluate(const Capture& capture, const Settings& settings, Consent& consent);

/// Takes these outputs for the right ones.
void expect(const Run& reference, Capture& capture);

/// For a driver's defect, it adds the right results to the capture's folder.
Result replay_launch(Capture capture, const std::string& folder, const Settings& settings, Consent& consent);

}  // namespace cldiag::replay
