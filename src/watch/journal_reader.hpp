#pragma once

#include "cldiag/bounds/service.hpp"

namespace cldiag {

/// What one process said while it ran.
struct Journal {
  Experiment experiment;
  std::map<std::uint32_t, Device> devices;  ///< By queue.
  struct Failure {
    double time;
    double waited;  ///< In the call that failed.
  };
  std::optional<Failure> first_failure;
  Lines not_wholly_checked;               ///< Kernels, under --bounds.
  bool ends_with_refused_launch = false;  ///< The last fact is one.
};

/// `bounds` may be null.
Journal read_journal(const channel::Slot& slot, const BoundsService* bounds);

}  // namespace cldiag
