// The part of the check of initialisation that lets a kernel copy unset local memory, as long as it never uses the
// copy.
#pragma once

#include "instrument/checks/insertions.hpp"

namespace cldiag::instrument {

/// `reads` are the loads from local memory that are checked for undefined bytes.
void follow_local_copies(const Subject& subject, const std::vector<const Access*>& reads, Insertions& insertions);

}  // namespace cldiag::instrument
