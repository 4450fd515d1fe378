#include "layer/checks/guards/enlarged.hpp"

#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {

cl_int refusal_past_end(Call& call, Tracker& tracker) {
  const auto is_enlarged = [](const std::shared_ptr<Buffer>& buffer) {
    return guard_of(buffer) != nullptr && !buffer->parent && buffer->guard->memory->is_enlarged();
  };
  if (const Transfer* transfer = call.get<Transfer>()) {
    const auto passes_end = [&](const MemoryUse& use) {
      return use.region && is_enlarged(use.buffer) && !use.lies_inside();
    };
    return std::ranges::any_of(transfer->uses, passes_end) ? CL_INVALID_VALUE : CL_SUCCESS;
  }
  if (const CreateSubBuffer* part = call.get<CreateSubBuffer>(); part != nullptr && part->region != nullptr) {
    const std::shared_ptr<Buffer> parent = call.object<Buffer>();
    const auto [origin, size] = *part->region;
    if (is_enlarged(parent) && (origin > parent->size || size > parent->size - origin)) return CL_INVALID_VALUE;
  }
  if (const CreateImage* image = call.get<CreateImage>(); image && image->description && image->format != nullptr) {
    const std::shared_ptr<Buffer> parent = tracker.find(image->description->buffer);
    if (is_enlarged(parent) && bytes_of(*image) > parent->size) return CL_INVALID_IMAGE_DESCRIPTOR;
  }
  return CL_SUCCESS;
}

}  // namespace cldiag::layer
