#pragma once

#include "cldiag/evidence/system.hpp"

namespace cldiag {

/// Adds what vendors' bug templates ask for and can be read without root.
void add_ticket_facts(System& system);

}  // namespace cldiag
