#pragma once

#include "layer/checks/kernel/attempt.hpp"

namespace cldiag::layer {

/// Gives the attempt a launch in which these parts follow the program's own arguments. False if an argument lacks one.
/// Called without the session's lock.
bool add_argument_parts(Session& session, Attempt& attempt, const std::vector<protocol::ArgumentPart>& parts);

}  // namespace cldiag::layer
