#pragma once

#include "instrument/emit/plan.hpp"

namespace cldiag::instrument {

/// The statements with which a checked kernel sets up its context.
std::string kernel_prologue(const Plan& plan, const Function& kernel);

/// The most private memory that this context takes.
std::uint64_t context_bytes(const Plan& plan);

}  // namespace cldiag::instrument
