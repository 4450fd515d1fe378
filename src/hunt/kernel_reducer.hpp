#pragma once

#include <functional>

#include "hunt/kernel.hpp"

namespace cldiag::hunt {

/// Takes out statements and simplifies expressions for as long as `fails` holds. Every candidate is a valid kernel,
/// whose right results the host computes anew.
Kernel reduced(Kernel kernel, const std::function<bool(const Kernel&)>& fails);

}  // namespace cldiag::hunt
