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
  /// Set where the checked kernel takes parts of structs as further arguments.
  std::shared_ptr<Launch> with_parts;
  std::vector<std::shared_ptr<Buffer>> buffers_with_parts;
  bool has_fast_math = false;
  // What came of it.
  std::optional<protocol::SkipReason> skip_reason;
  std::set<protocol::SkippedCheck> skipped_checks;
  CheckedForm form;
  const protocol::KernelInterface* interface = nullptr;
  double share = 1;                ///< Of its groups, that may run at once.
  std::vector<std::size_t> group;  ///< The size that the layer has chosen, where the program leaves that to the driver.
  std::set<std::uint32_t> followed;

  /// As the checked kernel sees it.
  Launch& launch() const { return with_parts ? *with_parts : *call.launch; }
  const std::vector<std::shared_ptr<Buffer>>& buffers() const {
    return with_parts ? buffers_with_parts : kernel.buffers;
  }
};

}  // namespace cldiag::layer
