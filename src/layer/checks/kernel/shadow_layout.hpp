#pragma once

#include "cldiag/protocol/requests.hpp"
#include "kernels/checks/layout.h"
#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

/// Where one launch's race records lie, and the shadow of its local memory.
struct ShadowLayout {
  std::vector<cld_shadow> shadows;  ///< For each shadowed object.
  cld_groups groups{};
  std::uint64_t scratch_words = 0;
  bool complete = true;  ///< If not, some of the memory did not get its shadow.
};

/// The scratch buffer may have `room` bytes.
ShadowLayout lay_out_shadows(const protocol::Instrumented& plan, const protocol::KernelInterface& kernel,
                             const Launch& launch, const DeviceInfo& device, std::uint64_t room);

}  // namespace cldiag::layer
