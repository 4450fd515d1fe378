#pragma once

#include "cldiag/protocol/kernel_checks.hpp"
#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument {

/// Adds what ranges cannot prove of local and private memory, by running one work-group on the host. It does so only
/// where that could spare one of the wanted checks.
void add_group_proofs(const Scope& scope, const Launch* launch, const protocol::KernelChecks& wanted, Proofs& proofs);

}  // namespace cldiag::instrument
