#pragma once

#include "cldiag/diagnose/finding.hpp"

namespace cldiag {

/// The findings, most probable first; none where no fault showed. A pure function.
std::vector<Finding> classify(const Evidence& evidence);

/// The evidence as a user would have it whose own program failed in this way: no facts, no control.
Evidence seen_from_outside(Evidence evidence);

/// What the driver could have handled better, where the fault itself is the program's.
Lines driver_remarks(const Evidence& evidence);

/// Whether code that holds no fault failed, which is never the program's doing.
bool correct_code_failed(const Evidence& evidence, const std::vector<Finding>& findings);

std::string_view meaning_of(Cause cause);
/// "an overrun"
std::string_view phrase_for(Cause cause);
Owner owner_of(Cause cause);

}  // namespace cldiag
