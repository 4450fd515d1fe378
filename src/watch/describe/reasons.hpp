// What the numbers of a launch say about an overrun.
#pragma once

#include "watch/describe/describe.hpp"

namespace cldiag::describe {

struct Overrun {
  const Launch* launch = nullptr;
  const Argument* argument = nullptr;
  std::uint64_t size = 0;
  std::uint64_t needed = 0;  ///< Up to the end of the furthest access.
  bool is_furthest = true;   ///< If not, more may be needed.
  protocol::ElementType element;
};

/// For accesses past the end.
Lines overrun_reasons(const Overrun& overrun);
/// For each scalar whose bytes look like a value of another type.
Lines mistyped_scalars(const Launch& launch);

}  // namespace cldiag::describe
