// What Clang makes of a source that the driver failed on.
#pragma once

#include "cldiag/evidence/evidence.hpp"
#include "cldiag/protocol/requests.hpp"

namespace cldiag::describe {

Fact recursion_fact(const std::string& kernel, const protocol::SkipReason& recursion);

/// There is no reply without Clang. The kernel's name is empty for a build.
Fact compiler_fact(const std::string& kernel, const std::optional<protocol::Reply>& reply, const Evidence& evidence);

}  // namespace cldiag::describe
