// Which commands wait for what, and which launches are known to be complete.
#pragma once

#include "call.hpp"

namespace cldiag::layer {

void note_submission(Call& call, Lock& lock);
/// After a good wait: its launches are complete.
void note_completion(Call& call);

}  // namespace cldiag::layer
