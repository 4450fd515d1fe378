#pragma once

#include "cldiag/protocol/description.hpp"
#include "instrument/analysis/scope.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// Of the scope's one kernel.
protocol::KernelDescription describe_kernel(const Scope& scope, const std::vector<SourceText>& units);

std::vector<protocol::ParameterDescription> describe_parameters(const Function& kernel);

/// All but its `member` and what follows from a launch.
protocol::Site describe_access(const Scope& scope, const Access& access, protocol::SourceLine where);

/// For each access, its Site::run.
std::unordered_map<const Access*, std::uint32_t> runs_of_accesses(const Scope& scope);

/// The node whose line is that of the access.
const Node& place_of(const Access& access);

}  // namespace cldiag::instrument
