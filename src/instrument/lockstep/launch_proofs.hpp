#pragma once

#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument {

/// The checks that the other proofs have left to the device.
struct OpenChecks {
  std::set<const Access*> bounds;  ///< And alignment.
  std::set<const Node*> operations;
  std::set<std::size_t> races;  ///< Objects.
  std::set<std::size_t> unset;
};

/// Runs all groups of the launch on the host, without their data, if that could spare one of these checks. Returns
/// whether it has.
bool add_launch_proofs(const Scope& scope, const Launch& launch, const OpenChecks& open, Proofs& proofs);

}  // namespace cldiag::instrument
