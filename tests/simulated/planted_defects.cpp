// A layer that gives PoCL a defect which lies between commands, or any platform another name. SIM_DEFECT says which. No
// real driver is known to have these defects.
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

cl_icd_dispatch next;
cl_icd_dispatch own;
bool has_unawaited_fill = false;

bool is_of_pocl(cl_command_queue queue) {
  cl_device_id device = nullptr;
  std::array<char, 64> name{};
  next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
  cl_platform_id platform = nullptr;
  next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
  next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
  return std::string_view(name.data()).starts_with("Portable");
}

bool is_part(cl_mem buffer) {
  std::size_t offset = 0;
  next.clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, nullptr);
  return offset != 0;
}

/// A copy from a sub-buffer leaves out its last word.
cl_int short_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,
                  cl_uint waits, const cl_event* list, cl_event* event) {
  const std::size_t lost = is_of_pocl(queue) && is_part(from) && size > 4 ? 4 : 0;
  return next.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size - lost, waits, list, event);
}

/// A read that follows a fill of a sub-buffer with no clFinish between them gives a wrong first byte.
void plant_stale_read() {
  own.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, auto... rest) {
    has_unawaited_fill = has_unawaited_fill || (is_of_pocl(queue) && is_part(buffer));
    return next.clEnqueueFillBuffer(queue, buffer, rest...);
  };
  own.clFinish = [](cl_command_queue queue) {
    has_unawaited_fill = false;
    return next.clFinish(queue);
  };
  own.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                               void* host, auto... rest) {
    const cl_int code = next.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, rest...);
    if (blocking != CL_FALSE && has_unawaited_fill) *static_cast<unsigned char*>(host) ^= 1U;
    return code;
  };
}

cl_int other_platform_name(cl_platform_id platform, cl_platform_info name, size_t size, void* value, size_t* used) {
  if (name != CL_PLATFORM_NAME) return next.clGetPlatformInfo(platform, name, size, value, used);
  constexpr std::string_view answer{"unheard of\0", 11};
  if (used != nullptr) *used = answer.size();
  if (value != nullptr) answer.copy(static_cast<char*>(value), size);
  return CL_SUCCESS;
}

}  // namespace

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** table) {
  *own_entries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
  std::memcpy(&next, target, *own_entries * sizeof(void*));
  const char* given = std::getenv("SIM_DEFECT");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view defect = given != nullptr ? given : "";
  if (defect == "short-copy") own.clEnqueueCopyBuffer = short_copy;
  if (defect == "stale-read") plant_stale_read();
  if (defect == "other-platform-name") own.clGetPlatformInfo = other_platform_name;
  *table = &own;
  return CL_SUCCESS;
}
