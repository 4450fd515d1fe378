// Captures pass from one person to another, so they hold only what their launch needs.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::replay {

/// Gives the arguments their types, and takes out unwritten bytes, the padding of arguments and unused definitions.
void make_shareable(Capture& capture);

}  // namespace cldiag::replay
