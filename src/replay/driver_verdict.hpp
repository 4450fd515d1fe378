#pragma once

#include "cldiag/replay/verdict.hpp"

namespace cldiag::replay {

/// For a failing run of a kernel in which the checks found nothing: adds the finding, and says how certain it is.
void judge_failure(const Evaluation& evaluation, Verdict& verdict);

/// "0:0 (NVIDIA H100)"
std::string device_label(const Device& device);

/// The free drivers that are not among those that ran; empty if all are.
std::string second_opinion(const std::vector<Run>& runs);

}  // namespace cldiag::replay
