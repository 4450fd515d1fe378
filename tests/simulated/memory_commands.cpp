// The simulated driver's commands on memory objects, other than reads and writes of buffers.
#include <cstdlib>

#include "api.hpp"

namespace sim {
namespace {

constexpr std::size_t pixel_bytes = 16;

cl_int fill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t /*pattern_size*/, size_t offset,
            size_t size, cl_uint waits, const cl_event* list, cl_event* event) {
  const std::lock_guard lock(mutex);
  if (!use(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  // Fresh memory holds zeros, and takes none of the host's while it stays untouched.
  if (const char value = *static_cast<const char*>(pattern); value != 0 || size < 65536)
    std::memset(memory() + buffer->address + offset, value, size);
  return submit(queue, waits, list, event);
}

cl_int copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,
            cl_uint waits, const cl_event* list, cl_event* event) {
  const std::lock_guard lock(mutex);
  if (!use(from) || !use(to)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  std::memcpy(memory() + to->address + to_offset, memory() + from->address + from_offset, size);
  return submit(queue, waits, list, event);
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags,
               cl_uint waits, const cl_event* list, cl_event* event) {
  const std::lock_guard lock(mutex);
  for (cl_uint i = 0; i < count; ++i) {
    const bool to_host = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
    if (personality().vendor == nvidia && to_host && objects[i]->parent != nullptr) std::abort();
    if (to_host) move_to_host(objects[i]);
    if (!to_host && !place(objects[i])) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  return submit(queue, waits, list, event);
}

void* map(cl_command_queue queue, cl_mem buffer, cl_bool /*blocking*/, cl_map_flags /*flags*/, size_t offset,
          size_t /*size*/, cl_uint waits, const cl_event* list, cl_event* event, cl_int* result) {
  const std::lock_guard lock(mutex);
  if (!use(buffer)) return made<char>(nullptr, result, CL_MAP_FAILURE);
  ++buffer->maps;
  return made(memory() + buffer->address + offset, result, submit(queue, waits, list, event));
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* /*mapped*/, cl_uint waits, const cl_event* list,
             cl_event* event) {
  const std::lock_guard lock(mutex);
  --buffer->maps;
  return submit(queue, waits, list, event);
}

/// Only over a buffer, in one dimension, and with four 32-bit channels.
cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* /*format*/,
                    const cl_image_desc* description, void* /*host*/, cl_int* result) {
  const std::lock_guard lock(mutex);
  cl_mem buffer = description->buffer;
  if (buffer == nullptr || !place(buffer)) return made<_cl_mem>(nullptr, result, CL_INVALID_IMAGE_DESCRIPTOR);
  return made(new _cl_mem{{}, context, buffer->address, description->image_width * pixel_bytes, flags, true, buffer},
              result);
}

cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool /*blocking*/, const size_t* origin,
                  const size_t* region, size_t /*row*/, size_t /*slice*/, void* host, cl_uint waits,
                  const cl_event* list, cl_event* event) {
  std::memcpy(host, memory() + image->address + origin[0] * pixel_bytes, region[0] * pixel_bytes);
  return submit(queue, waits, list, event);
}

/// Intel's runtime before 25.48 leaves out the offset of the sub-buffer under the image.
void* map_image(cl_command_queue queue, cl_mem image, cl_bool /*blocking*/, cl_map_flags /*flags*/,
                const size_t* origin, const size_t* /*region*/, size_t* row, size_t* /*slice*/, cl_uint waits,
                const cl_event* list, cl_event* event, cl_int* result) {
  const std::lock_guard lock(mutex);
  cl_mem start = is("wrap") && image->parent->parent != nullptr ? image->parent->parent : image;
  *row = image->size;
  ++image->maps;
  return made(memory() + start->address + origin[0] * pixel_bytes, result, submit(queue, waits, list, event));
}

}  // namespace

void add_memory_commands(cl_icd_dispatch& table) {
  table.clEnqueueFillBuffer = fill;
  table.clEnqueueCopyBuffer = copy;
  table.clEnqueueCopyBufferRect = [](auto...) -> cl_int { return CL_INVALID_OPERATION; };
  table.clEnqueueMigrateMemObjects = migrate;
  table.clEnqueueMapBuffer = map;
  table.clEnqueueUnmapMemObject = unmap;
  table.clCreateImage = create_image;
  table.clEnqueueReadImage = read_image;
  table.clEnqueueMapImage = map_image;
  table.clGetMemObjectInfo = [](cl_mem buffer, cl_mem_info name, size_t size, void* value, size_t* used) {
    return name == CL_MEM_SIZE ? Reply{size, value, used}.of(buffer->size) : CL_INVALID_VALUE;
  };
}

}  // namespace sim
