#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// The driver takes the zone of an enlarged buffer for a part of it. This is the error that it would have given without
/// the zone, or CL_SUCCESS. It needs the session's lock.
cl_int refusal_past_end(Call& call, Tracker& tracker);

}  // namespace cldiag::layer
