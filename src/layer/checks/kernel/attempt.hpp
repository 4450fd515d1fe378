#pragma once

#include "layer/checks/kernel/variants.hpp"

namespace cldiag::layer {

/// One launch on its way through the checks.
struct Attempt {
  Call& call;
  const Kernel& kernel;
  KernelSettings settings;
  ArgumentStates states;
  std::string unknown_extension;
  // What came of it.
  std::optional<protocol::SkipReason> skip_reason;
  std::set<protocol::SkippedCheck> skipped_checks;
  CheckedForm form;
  const protocol::KernelInterface* interface = nullptr;
  double share = 1;                ///< Of its groups, that may run at once.
  std::vector<std::size_t> group;  ///< The size that the layer has chosen, where the program leaves that to the driver.
  std::set<std::uint32_t> followed;
};

}  // namespace cldiag::layer
