// The memory objects and the host memory that a command uses, whatever kind of command it is.
#pragma once

#include "layer/tracker/call.hpp"

namespace cldiag::layer {

struct MemoryAccess {
  Buffer* object;  ///< The whole buffer, the block or the image.
  Region bytes;    ///< For a launch, all that the argument holds. In an image it counts pixels.
  bool writes = false;
  int argument = 0;
};

/// Leaves out the objects whose use the layer cannot judge, such as pipes and fine-grained blocks.
std::vector<MemoryAccess> accesses_of(const Call& call);

struct HostRange {
  const void* pointer;
  std::uint64_t bytes;
};

/// Leaves out a call that the driver will refuse for its size.
std::vector<HostRange> host_ranges(Call& call);

/// The memory that the call is about to allocate.
std::uint64_t bytes_allocated_by(const Call& call);

/// The memory that an image with a description and a format spans.
std::uint64_t bytes_of(const CreateImage& image);

}  // namespace cldiag::layer
