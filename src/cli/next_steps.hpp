#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// Puts the report's own command into each next step, and drops those that would only repeat it.
void complete_next_steps(Report& report);

}  // namespace cldiag
