// When a run on the host can stand for the device, and what follows from it.
#pragma once

#include "instrument/analysis/proofs.hpp"
#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument::lockstep {

bool can_run(const Scope& scope);
bool has_equal_groups(const Launch* launch);
/// Whether all work-items reach each barrier together, and no access to local memory has an open order with one.
bool has_orderly_barriers(const Scope& scope, const Proofs& proofs);

/// The objects of that space whose every access the run can follow.
Sizes followable(const Scope& scope, const Launch* launch, AddressSpace space);
/// The accesses that can touch nothing else.
std::vector<const Access*> accesses_within(const Scope& scope, const Sizes& objects);

/// Also notes the scalars that the run rests on.
void take_in_bounds_and_operations(const Scope& scope, const Launch* launch, const Sizes& objects, const Doubts& doubts,
                                   Proofs& proofs);

}  // namespace cldiag::instrument::lockstep
