#include "layer/checks/guards/answers.hpp"

#include <cstring>

namespace cldiag::layer {
namespace {

/// Whether the driver takes the whole buffer, and not the program's, for this object's parent.
bool is_made_from_whole(const Buffer& buffer, const PaddedMemory& memory) {
  if (memory.whole_buffer() == nullptr || !buffer.parent) return false;
  return buffer.kind == Buffer::Kind::sub_buffer || (memory.front == 0 && buffer.parent->kind == Buffer::Kind::buffer);
}

}  // namespace

void correct_answer(const Query& query, const Buffer& buffer, const PaddedMemory& memory) {
  const auto answer = [&](auto truth) { std::memcpy(query.value, &truth, sizeof truth); };
  const bool is_sub_buffer = memory.whole_buffer() != nullptr && buffer.kind != Buffer::Kind::image;
  if (query.name == CL_MEM_REFERENCE_COUNT && memory.holds_reference() && !buffer.parent) {
    cl_uint references = 0;
    std::memcpy(&references, query.value, sizeof references);
    answer(references - 1);
  }
  if (query.name == CL_MEM_ALLOC_SIZE_INTEL || (query.name == CL_MEM_SIZE && memory.is_enlarged() && !buffer.parent))
    answer(buffer.size);
  if (query.name == CL_MEM_HOST_PTR) answer(static_cast<void*>(nullptr));
  if (query.name == CL_MEM_OFFSET && is_sub_buffer) answer(buffer.origin);
  if ((query.name == CL_MEM_ASSOCIATED_MEMOBJECT && is_sub_buffer) ||
      ((query.name == CL_MEM_ASSOCIATED_MEMOBJECT || query.name == CL_IMAGE_BUFFER) &&
       is_made_from_whole(buffer, memory))) {
    answer(buffer.parent ? buffer.parent->get() : nullptr);
    if (buffer.parent) buffer.parent->may_return = true;  // The tracker saw only the driver's answer.
  }
}

}  // namespace cldiag::layer
