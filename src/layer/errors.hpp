// Tells a failure from a refusal that a correct program may well meet.
#pragma once

#include "call.hpp"

namespace cldiag::layer {

void record_error(Call& call, cl_int code);

}  // namespace cldiag::layer
