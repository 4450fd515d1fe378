// Makes a guarded buffer look like the one that the program asked for.
#include "growth.hpp"
#include "guarding.hpp"
#include "guards.hpp"
#include "journal.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {
namespace {

template <class Create>
cl_mem create_buffer(Call& call, cl_mem_flags flags, size_t size, void* host, cl_int* code, Create plainly) {
  std::shared_ptr<Guard> guard = make_guard(call.context(), flags, size, host);
  cl_mem handle = guard ? guard->inner(flags & (access_flags | host_flags), {0, size}, code) : nullptr;
  if (handle == nullptr) guard.reset();
  if (handle == nullptr) handle = plainly();
  if (handle == nullptr) return handle;
  const Site site = cheap_site();
  const Lock lock(state().mutex);
  const std::shared_ptr<Buffer> buffer = track(handle, call.context());
  buffer->size = size;
  buffer->flags = flags;
  buffer->guard = guard;
  buffer->site = site;
  note_growth(*buffer);
  note_buffer_bytes(call, *buffer);
  call.tracked = true;
  return handle;
}

/// The checks that the driver would have made against the program's buffer, and now makes against the whole one.
cl_int check_sub_buffer(const Buffer& parent, cl_mem_flags flags, const cl_buffer_region& region) {
  const cl_mem_flags access = parent.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags host = parent.flags & host_flags;
  const bool widens = (access != 0 && (flags & access_flags & ~access) != 0) ||
                      (host != 0 && (flags & host_flags & ~(host | CL_MEM_HOST_NO_ACCESS)) != 0);
  return widens || region.origin > parent.size || region.size > parent.size - region.origin ? CL_INVALID_VALUE
                                                                                            : CL_SUCCESS;
}

}  // namespace

cl_mem clCreateBuffer(Call& call, cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return create_buffer(call, flags, size, host, code,
                       [&] { return driver.clCreateBuffer(context, flags, size, host, code); });
}

cl_mem clCreateBufferWithProperties(Call& call, cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  const auto plainly = [&] {
    return driver.clCreateBufferWithProperties(context, properties, flags, size, host, code);
  };
  return properties == nullptr ? create_buffer(call, flags, size, host, code, plainly) : plainly();
}

cl_mem clCreateSubBuffer(Call& call, cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* code) {
  Lock lock(state().mutex);
  const std::shared_ptr<Buffer> outer = call.object<Buffer>(Type::buffer);
  const std::shared_ptr<Guard> guard =
      outer && outer->parent == nullptr && outer->stand_in == nullptr ? outer->guard : nullptr;
  lock.unlock();
  const bool well_formed = type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr;
  cl_mem handle = nullptr;
  if (!guard) {
    handle = driver.clCreateSubBuffer(for_the_driver(parent), flags, type, info, code);
  } else if (*code = well_formed ? check_sub_buffer(*outer, flags, *static_cast<const cl_buffer_region*>(info))
                                 : CL_INVALID_VALUE;
             *code == CL_SUCCESS) {
    // Sub-buffers do not nest, so this one is cut from the whole buffer, with what it would have inherited.
    for (const cl_mem_flags group : {access_flags, host_flags})
      flags |= (flags & group) == 0 ? outer->flags & group : 0;
    handle = guard->inner(flags, *static_cast<const cl_buffer_region*>(info), code);
    if (handle != nullptr) driver.clRetainMemObject(parent);
  }
  if (handle == nullptr || !well_formed) return handle;
  lock.lock();
  const std::shared_ptr<Buffer> buffer = track(handle, call.context());
  buffer->size = static_cast<const cl_buffer_region*>(info)->size;
  buffer->origin = static_cast<const cl_buffer_region*>(info)->origin;
  buffer->flags = flags | (outer ? outer->flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) : 0);
  buffer->parent = parent;
  buffer->guard = guard;
  if (!state().channel->bounds)
    report_gap("An overrun of a sub-buffer that stays inside its parent shows only with --bounds.");
  call.tracked = true;
  return handle;
}

cl_int clGetMemObjectInfo(Call& call, cl_mem handle, cl_mem_info name, size_t size, void* value, size_t* used) {
  const cl_int code = driver.clGetMemObjectInfo(handle, name, size, value, used);
  if (code != CL_SUCCESS || value == nullptr) return code;
  if (const Lock lock(state().mutex); const auto buffer = call.object<Buffer>(Type::buffer)) {
    const auto answer = [&](auto truth) {
      std::copy_n(reinterpret_cast<const char*>(&truth), sizeof truth, static_cast<char*>(value));
    };
    // Where the program named no access, drivers differ in whether they answer CL_MEM_READ_WRITE.
    if (buffer->guard && name == CL_MEM_FLAGS) answer(buffer->flags == 0 ? CL_MEM_READ_WRITE : buffer->flags);
    if (buffer->guard && name == CL_MEM_OFFSET) answer(buffer->origin);
    if (buffer->guard && name == CL_MEM_ASSOCIATED_MEMOBJECT) answer(buffer->parent);
  }
  if (name == CL_MEM_ASSOCIATED_MEMOBJECT) note_returned_buffer(value);
  return code;
}

void created(Call& call, cl_mem handle) {
  const auto size = ask<std::size_t>(driver.clGetMemObjectInfo, handle, CL_MEM_SIZE);
  const Site site = cheap_site();
  const Lock lock(state().mutex);
  const std::shared_ptr<Buffer> buffer = track(handle, call.context());
  buffer->size = size;
  buffer->site = site;
  note_growth(*buffer);
  report_gap("Images, pipes, and buffers with properties or from other interfaces have no guard zones.");
}

}  // namespace cldiag::layer::overrides
