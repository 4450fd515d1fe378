#pragma once

#include "hunt/dice.hpp"
#include "hunt/kernel.hpp"

namespace cldiag::hunt {

/// It uses none of the features in `avoided`. With `is_straight` it has no loop and no barrier.
Kernel random_kernel(Dice dice, bool is_straight, const std::set<std::string>& avoided);

}  // namespace cldiag::hunt
