#include "layer/tracker/accesses.hpp"
#include "cldiag/base/image_formats.hpp"

namespace cldiag::layer {
namespace {

bool is_followed(const Buffer* buffer) {
  return buffer != nullptr && buffer->references > 0 && buffer->kind != Buffer::Kind::other && !buffer->host_access;
}

Region pixels_of(const Buffer& image, const Box& box) {
  const std::size_t row = image.shape[0];
  const std::size_t slice = row * image.shape[1];
  return {
      box.origin[2] * slice + box.origin[1] * row + box.origin[0], box.size[0], box.size[1], row, box.size[2], slice};
}

}  // namespace

std::uint64_t bytes_of(const CreateImage& image) {
  const auto [width, height, depth] = shape_of(*image.description);
  const std::size_t row = width * pixel_bytes(*image.format);
  const cl_image_desc& given = *image.description;
  const std::size_t pitch = std::max(
      {row, given.image_row_pitch, given.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? given.image_slice_pitch : 0});
  return row * height * depth == 0
             ? 0
             : Region{0, row, height, pitch, depth, std::max(given.image_slice_pitch, pitch * height)}.end();
}

std::uint64_t bytes_allocated_by(const Call& call) {
  if (const auto* buffer = std::get_if<CreateBuffer>(&call.details)) return buffer->size;
  if (const auto* block = std::get_if<AllocateShared>(&call.details)) return block->size;
  const auto* image = std::get_if<CreateImage>(&call.details);
  return image != nullptr && image->description && image->format != nullptr && !image->parent ? bytes_of(*image) : 0;
}

std::vector<HostRange> host_ranges(Call& call) {
  constexpr cl_mem_flags uses_pointer = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  const auto if_allowed = [&](cl_mem_flags flags, HostRange range) {
    const std::shared_ptr<Context> context = call.context();
    const bool fits = context && !context->devices.empty() && range.bytes <= context->devices.front()->largest_buffer;
    return (flags & uses_pointer) != 0 && fits ? std::vector{range} : std::vector<HostRange>();
  };
  if (const CreateBuffer* buffer = call.get<CreateBuffer>())
    return if_allowed(buffer->flags, {buffer->host, buffer->size});
  if (const CreateImage* image = call.get<CreateImage>();
      image != nullptr && image->description && image->format != nullptr)
    return if_allowed(image->flags, {image->host, bytes_of(*image)});
  const Transfer* transfer = call.get<Transfer>();
  std::vector<HostRange> ranges;
  for (std::size_t i = 0; transfer != nullptr && !transfer->map_flags && i < transfer->uses.size(); ++i) {
    const MemoryUse& use = transfer->uses[i];
    if (use.shared_pointer != nullptr) {
      ranges.push_back({use.shared_pointer, use.region->width});
    } else if (transfer->host_region && transfer->host_region->runs() > 0 && use.buffer && use.lies_inside()) {
      ranges.push_back({transfer->host, transfer->host_region->end()});
    }
  }
  return ranges;
}

std::vector<MemoryAccess> accesses_of(const Call& call) {
  std::vector<MemoryAccess> accesses;
  if (const auto* transfer = std::get_if<Transfer>(&call.details)) {
    for (const MemoryUse& use : transfer->uses) {
      if (!is_followed(use.buffer.get())) continue;
      if (use.box) accesses.push_back({&use.buffer->whole(), pixels_of(*use.buffer, *use.box), use.writes});
      if (use.region) accesses.push_back({&use.buffer->whole(), use.region->moved(use.buffer->origin), use.writes});
    }
  }
  if (const auto* unmap = std::get_if<Unmap>(&call.details); unmap != nullptr && unmap->mapping)
    accesses.push_back({&unmap->object->whole(), unmap->mapping->bytes, unmap->mapping->writes});
  Kernel* const kernel = call.arguments_known ? call.kernel : nullptr;
  for (std::size_t i = 0; kernel && i < kernel->buffers.size(); ++i) {
    Buffer* buffer = kernel->buffers[i].get();
    if (!is_followed(buffer)) continue;
    const Argument& argument = call.launch->arguments[i];
    accesses.push_back({&buffer->whole(),
                        buffer->kind == Buffer::Kind::image ? pixels_of(*buffer, {{}, buffer->shape})
                                                            : Region{argument.offset, argument.bytes},
                        !kernel->read_only[i] && (buffer->flags & CL_MEM_READ_ONLY) == 0, argument.index});
  }
  return accesses;
}

}  // namespace cldiag::layer
