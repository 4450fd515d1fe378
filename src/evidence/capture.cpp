#include "cldiag/evidence/capture.hpp"

#include <CL/cl.h>

namespace cldiag {

std::array<std::size_t, 3> CapturedImage::region() const {
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {width, layers, 1};
  return {width, height, depth * layers};
}

std::uint32_t Capture::root_of(std::uint32_t object) const {
  const std::optional<std::uint32_t> parent = memory.at(object).parent;
  return parent ? root_of(*parent) : object;
}

Interval Capture::reach_of(const CapturedArgument& argument) const {
  const CapturedMemory& view = memory.at(argument.memory);
  const std::uint64_t start = view.offset + (view.parent ? memory.at(*view.parent).offset : 0);
  return {start + argument.offset, start + view.bytes};
}

std::uint64_t Capture::data_bytes() const {
  std::uint64_t sum = 0;
  for (const CapturedMemory& object : memory) sum += object.parent ? 0 : object.bytes;
  return sum;
}

}  // namespace cldiag
