#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::replay {

/// Puts zeros into those bytes of the arguments' values that belong to no member and no lane. They hold whatever was
/// on the program's stack. A struct stays as it is unless Clang gives it the size that the program did.
void clear_padding(const std::string& clang, Capture& capture);

}  // namespace cldiag::replay
