// Takes statements out of a source, in ever shorter stretches. It needs no tool, and serves both stages of `reduce`.
#pragma once

#include "replay/reduce/data.hpp"

namespace cldiag::replay {

/// Each attempt that succeeds has to change `current`. With `only_whole_bodies`, no candidate can have a new endless
/// loop. It ends once `goes_on` gives false.
void drop_statements(const Capture& current, const Attempt& attempt, const std::function<bool()>& goes_on,
                     bool only_whole_bodies = false);

/// Of the braces of a source without comments that open at this place.
std::vector<Interval> statements_in(std::string_view source, std::size_t open);

}  // namespace cldiag::replay
