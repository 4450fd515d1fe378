#pragma once

#include <exception>

#include "cldiag/protocol/kernel_checks.hpp"

namespace cldiag::instrument {

using protocol::SkipReason;

/// Thrown where a kernel cannot be rewritten with certainty. It then runs unchecked, and the report says why.
struct Unsupported : std::exception {
  explicit Unsupported(SkipReason::Kind kind, std::string detail = {}) : skip_reason{kind, std::move(detail)} {}
  const char* what() const noexcept override { return skip_reason.detail.c_str(); }

  SkipReason skip_reason;
};

}  // namespace cldiag::instrument
