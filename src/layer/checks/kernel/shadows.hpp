#pragma once

#include "layer/checks/kernel/definedness.hpp"

namespace cldiag::layer {

/// A buffer for race records. An in-order queue uses the same one again, and one thread at a time has it.
struct Scratch {
  std::shared_ptr<_cl_mem> buffer;
  std::uint64_t words = 0;
  std::shared_ptr<Queue> queue;
};

/// Called without the session's lock. Gets one launch's shadow memory ready on the device.
LaunchShadows prepare_shadows(const Call& call, const Launch& launch, const protocol::Instrumented& plan,
                              const protocol::KernelInterface& kernel, const ArgumentStates& states,
                              Definedness& definedness, Scratch& scratch, Preamble& preamble);

}  // namespace cldiag::layer
