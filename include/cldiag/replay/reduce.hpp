#pragma once

#include "cldiag/replay/replay.hpp"

namespace cldiag::replay {

struct Reduction {
  Settings settings;
  double budget = 600;  ///< In seconds.
  std::string folder;
};

/// Writes the smallest capture that it finds with the same failure, and returns that one's replay. The result names no
/// capture if there was nothing to reduce.
Result reduce(const Capture& capture, const Reduction& reduction, Consent& consent);

/// The first argument that makes the executable C-Vise's test of the sources in the working folder:
/// `cldiag __candidate WORK`
constexpr std::string_view candidate_argument = "__candidate";
int candidate_main(const std::string& work);
/// The same for spirv-reduce, which adds the file of its candidate.
int module_candidate_main(const std::string& work, const std::string& file);

}  // namespace cldiag::replay
