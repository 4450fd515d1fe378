#pragma once

#include "cldiag/evidence/capture.hpp"
#include "cldiag/protocol/description.hpp"

namespace cldiag::replay {

/// Puts zeros into those bytes of the arguments' values that belong to no member and no lane. They hold whatever was
/// on the program's stack. A struct stays as it is unless Clang gives it the size that the program did.
void clear_padding(const std::string& clang, Capture& capture);
void clear_padding(const protocol::ParameterDescription& parameter, std::string& value);

}  // namespace cldiag::replay
