// A GPU also has engines that run no kernels. Their faults are logged in the same words as a kernel's.
#pragma once

#include "cldiag/evidence/log_signs.hpp"

namespace cldiag {

/// Where the line names such an engine, or npos.
std::size_t find_other_engine(std::string_view line);

/// Turns the sign of a page fault or a timeout into an unexplained one, if the line names such an engine.
void put_on_other_engine(LogSign& sign, std::string_view line);

}  // namespace cldiag
