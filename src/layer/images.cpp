// An image over a guarded buffer would be an image over a sub-buffer: PoCL refuses that, and Rusticl ignores the
// offset. So such a buffer moves out of its guard into a plain one, which from then on stands in for it.
#include "guards.hpp"
#include "journal.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {
namespace {

std::vector<cl_command_queue> queues_of(const Buffer& buffer) {
  std::vector<cl_command_queue> queues;
  for (const auto& [handle, object] : state().objects) {
    if (object->type == Type::queue && object->references > 0 && object->context == buffer.context)
      queues.push_back(static_cast<cl_command_queue>(const_cast<void*>(handle)));
  }
  return queues;
}

cl_mem plain_buffer_for(cl_mem handle) {
  Lock lock(state().mutex);
  const std::shared_ptr<Buffer> buffer = find(handle);
  if (!buffer || !buffer->guard || buffer->parent != nullptr) return handle;
  if (buffer->stand_in != nullptr) return buffer->stand_in;
  const std::shared_ptr<Guard> guard = buffer->guard;
  const std::vector<cl_command_queue> queues =
      state().unset_user_events == 0 ? queues_of(*buffer) : std::vector<cl_command_queue>();
  lock.unlock();
  // What the program has enqueued so far must land before the content moves.
  for (cl_command_queue queue : queues) driver.clFlush(queue);
  for (cl_command_queue queue : queues) driver.clFinish(queue);
  cl_mem plain = driver.clCreateBuffer(guard->context->handle, buffer->flags & ~cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                                       buffer->size, nullptr, nullptr);
  if (plain == nullptr) return handle;
  driver.clEnqueueCopyBuffer(guard->reader, guard->whole, plain, guard->zone, 0, buffer->size, 0, nullptr, nullptr);
  driver.clFinish(guard->reader);
  lock.lock();
  state().any_stand_in = true;
  report_gap("Buffers under an image have no guard zones.");
  return buffer->stand_in = plain;
}

template <class Create>
cl_mem create_image(const cl_image_desc* description, Create create) {
  if (description == nullptr || description->buffer == nullptr) return create(description);
  cl_image_desc own = *description;
  own.buffer = plain_buffer_for(description->buffer);
  return create(&own);
}

}  // namespace

cl_mem clCreateImage(Call& /*call*/, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code) {
  return create_image(description, [&](const cl_image_desc* own) {
    return driver.clCreateImage(context, flags, format, own, host, code);
  });
}

cl_mem clCreateImageWithProperties(Call& /*call*/, cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* description,
                                   void* host, cl_int* code) {
  return create_image(description, [&](const cl_image_desc* own) {
    return driver.clCreateImageWithProperties(context, properties, flags, format, own, host, code);
  });
}

cl_int clGetImageInfo(Call& /*call*/, cl_mem handle, cl_image_info name, size_t size, void* value, size_t* used) {
  const cl_int code = driver.clGetImageInfo(handle, name, size, value, used);
  if (code == CL_SUCCESS && name == CL_IMAGE_BUFFER) note_returned_buffer(value);
  return code;
}

void note_returned_buffer(void* value) {
  if (const Lock lock(state().mutex);
      value != nullptr && state().any_stand_in && *static_cast<cl_mem*>(value) != nullptr) {
    for (const auto& [handle, object] : state().objects) {
      const auto* buffer = dynamic_cast<const Buffer*>(object.get());
      if (buffer != nullptr && buffer->stand_in == *static_cast<cl_mem*>(value))
        *static_cast<cl_mem*>(value) = static_cast<cl_mem>(const_cast<void*>(handle));
    }
  }
  note_returned<cl_mem>(value);
}

cl_mem for_the_driver(cl_mem handle) {
  if (!state().any_stand_in) return handle;
  const Lock lock(state().mutex);
  const std::shared_ptr<Buffer> buffer = find(handle);
  return buffer && buffer->stand_in != nullptr ? buffer->stand_in : handle;
}

}  // namespace cldiag::layer::overrides
