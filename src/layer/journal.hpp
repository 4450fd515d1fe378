// What the layer tells cldiag. All of it is called with the lock held.
#pragma once

#include "state.hpp"

namespace cldiag::layer {

/// Whether this is the first time for `key`. What follows a first fault is its consequence, and is not told again.
bool first_time(const std::string& key);
void journal(const Entry& entry);
/// `id` is for a later "retract" entry.
void report_fact(const Fact& fact, const std::string& id = "");
/// Counts something that the layer could not check, under the reason.
void report_gap(const std::string& reason);

}  // namespace cldiag::layer
