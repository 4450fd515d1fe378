// `replay` and `reduce` for a recording of a whole run.
#pragma once

#include "cldiag/diagnose/known_defects.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/reduce.hpp"

namespace cldiag::replay {

/// Loads a recording, and refuses one through which a compiler could reach a file outside its folder.
recording::Recording open_recording(const std::string& folder);

/// How `record` takes out of a recording what its calls do not need.
void add_cleaning(recording::Finishing& finishing);

Result replay_recording(const recording::Recording& recording, const Settings& settings, Consent& consent);

/// Writes a capture if one launch fails alone, and otherwise a recording with few calls.
Result reduce_recording(const recording::Recording& recording, const Reduction& reduction, Consent& consent);

recording::Recording recording_of(const KnownDefect& defect);
Risk risk_of(const KnownDefect& defect, const Device& device);
/// One result for each, which has a finding if the device shows it. After an interruption there are fewer.
std::vector<Result> run_known_defects(std::span<const KnownDefect> defects, const Device& device,
                                      const Settings& settings, Consent& consent);

}  // namespace cldiag::replay
