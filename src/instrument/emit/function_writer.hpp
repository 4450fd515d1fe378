#pragma once

#include "instrument/emit/plan.hpp"

namespace cldiag::instrument {

struct CheckedBody {
  std::string code;               ///< From the opening brace on.
  std::uint64_t added_bytes = 0;  ///< The most that the checks' variables take.
};

/// Writes the checked copy of a function. Every operand is still evaluated exactly once and in its place: its copies
/// stand only inside sizeof and __typeof__, where they refer to the program's own, unchecked functions.
CheckedBody write_checked_body(Plan& plan, const Function& function, bool as_helper);

}  // namespace cldiag::instrument
