#pragma once

#include "cldiag/evidence/system.hpp"

namespace cldiag {

/// The versions of the packages that bear on OpenCL, and which of them each driver came from.
void add_packages(System& system);

}  // namespace cldiag
