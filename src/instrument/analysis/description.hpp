#pragma once

#include "cldiag/protocol/description.hpp"
#include "instrument/analysis/scope.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// Of the scope's one kernel.
protocol::KernelDescription describe_kernel(const Scope& scope, const std::vector<SourceText>& units);

/// All but its `member` and what follows from a launch.
protocol::Site describe_access(const Scope& scope, const Access& access, protocol::SourceLine where);

/// The node whose line is that of the access.
const Node& place_of(const Access& access);

}  // namespace cldiag::instrument
