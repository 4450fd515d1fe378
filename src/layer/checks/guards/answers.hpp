#pragma once

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// Makes the driver's answer to a query that of the buffer that the program asked for.
void correct_answer(const Query& query, const Buffer& buffer, const PaddedMemory& memory);

}  // namespace cldiag::layer
