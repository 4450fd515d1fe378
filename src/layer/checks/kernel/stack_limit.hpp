// PoCL keeps the private memory of a whole work-group on the stack of one thread, and crashes if that is too small.
#pragma once

#include "layer/checks/kernel/attempt.hpp"

namespace cldiag::layer {

/// Whether the attempt's form is sure to fit. Where the program leaves the size of its groups to the driver, and the
/// kernel cannot tell, it may choose smaller ones. Called without the session's lock.
bool fits_stack(const Driver& driver, Attempt& attempt);

}  // namespace cldiag::layer
