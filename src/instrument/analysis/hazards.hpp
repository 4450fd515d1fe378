// Finds what lets two correct drivers give different results for a kernel. It errs toward finding one.
#pragma once

#include "cldiag/protocol/description.hpp"
#include "instrument/model/model.hpp"

namespace cldiag::instrument {

/// With the first node that has each.
std::multimap<protocol::Hazard, const Node*> hazards_in(const Function& function);

}  // namespace cldiag::instrument
