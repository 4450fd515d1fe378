// Finds what lets two correct drivers give different results for a kernel. It errs toward finding one.
#pragma once

#include "cldiag/protocol/description.hpp"
#include "instrument/model/model.hpp"

namespace cldiag::instrument {

// Each is true of a scalar, and of a vector with such lanes.
bool holds_reals(const Type* type);
bool holds_integers(const Type* type);
/// The type in which an operation is computed, which for a compound assignment may not be that of its result.
const Type* computed_type(const Node& node);

/// The compiler computes it, and warns if that is undefined.
bool is_folded(const Node& value);
/// False for a constant expression, which may stand where no check can.
bool runs_on_device(const Node& node);
bool may_be_zero_or_minus_one(const Node& divisor);
/// Whether it names a variable, or a part of one, with no index on the way.
bool is_named(const Node& lvalue);
/// Whether a check can see the value that a compound assignment or an increment finds.
bool can_read_target(const Function& function, const Node& update);

/// With the first node that has each.
std::multimap<protocol::Hazard, const Node*> hazards_in(const Function& function);

}  // namespace cldiag::instrument
