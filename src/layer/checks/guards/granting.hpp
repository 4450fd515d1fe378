// Decides whether memory gets guard zones, and how long they are.
#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// Why such a buffer can have none, whatever memory is left.
std::optional<protocol::CoverageGap::Kind> reason_against_zones(const CreateBuffer& wanted, const Context& context);

/// Takes them from the budget, and reports it if that has too little. Needs the session's lock.
std::optional<ZoneBudget::Grant> grant_zones(Session& session, ZoneBudget& budget, const Context& context,
                                             std::size_t size, bool with_front, bool as_sub_buffer = false);

}  // namespace cldiag::layer
