#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {

/// Each unit's source, which has no comments, without the functions and variables that this kernel cannot reach.
Lines reachable_source(const Lines& units, const std::string& kernel);

}  // namespace cldiag::instrument
