// Finds out by experiment whether two results differ as the specification allows.
#pragma once

#include <functional>

#include "cldiag/replay/verdict.hpp"

namespace cldiag::replay {

/// Runs a changed form of the capture as the given run was made.
using RunAgain = std::function<Run(const Capture&, const Run& like)>;

struct ArithmeticTrial {
  std::optional<Finding> finding;  ///< If the difference is legal.
  std::vector<ReplayRow> rows;
};

/// For a verdict that has a difference.
ArithmeticTrial try_arithmetic(const Evaluation& evaluation, const Verdict& verdict, const RunAgain& run_again);

}  // namespace cldiag::replay
