// A GPU also has engines that run no kernels. Their faults are logged in the same words as a kernel's.
#pragma once

#include "cldiag/evidence/log_signs.hpp"

namespace cldiag {

struct OtherEngine {
  std::string_view marker;
  std::string_view name;
};

/// Null if the line names none.
const OtherEngine* other_engine_in(std::string_view line);

/// Turns the sign of a page fault or a timeout into an unexplained one, unless `engine` is empty.
void put_on_other_engine(LogSign& sign, std::string_view engine);

}  // namespace cldiag
