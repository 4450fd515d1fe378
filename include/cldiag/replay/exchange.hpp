// Captures pass from one person to another, so neither the one who writes nor the one who reads may be put at risk.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::replay {

/// Loads a capture, and refuses one through which a compiler could reach a file outside its folder.
Capture open_capture(const std::string& folder);

/// Gives the arguments their types, and takes out unwritten bytes, the padding of arguments and unused definitions.
void make_shareable(Capture& capture);

}  // namespace cldiag::replay
