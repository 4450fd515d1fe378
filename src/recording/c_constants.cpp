#include "recording/c_constants.hpp"

#include <CL/cl.h>

#include "cldiag/base/image_formats.hpp"

namespace cldiag::recording {

std::string flags_text(Function function, std::uint64_t flags) {
  Lines names;
  const auto take = [&](std::uint64_t flag, const char* name) {
    if ((flags & flag) != 0) names.emplace_back(name);
    flags &= ~flag;
  };
#define CLDIAG_TAKE(flag) take(flag, #flag)
  if (function == Function::clCreateCommandQueue) {
    CLDIAG_TAKE(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    CLDIAG_TAKE(CL_QUEUE_PROFILING_ENABLE);
  } else if (function == Function::clEnqueueMigrateMemObjects) {
    CLDIAG_TAKE(CL_MIGRATE_MEM_OBJECT_HOST);
    CLDIAG_TAKE(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  } else if (Call(function).is_map()) {
    CLDIAG_TAKE(CL_MAP_READ);
    CLDIAG_TAKE(CL_MAP_WRITE);
    CLDIAG_TAKE(CL_MAP_WRITE_INVALIDATE_REGION);
  } else {
    CLDIAG_TAKE(CL_MEM_READ_WRITE);
    CLDIAG_TAKE(CL_MEM_WRITE_ONLY);
    CLDIAG_TAKE(CL_MEM_READ_ONLY);
    CLDIAG_TAKE(CL_MEM_USE_HOST_PTR);
    CLDIAG_TAKE(CL_MEM_ALLOC_HOST_PTR);
    CLDIAG_TAKE(CL_MEM_COPY_HOST_PTR);
    CLDIAG_TAKE(CL_MEM_HOST_WRITE_ONLY);
    CLDIAG_TAKE(CL_MEM_HOST_READ_ONLY);
    CLDIAG_TAKE(CL_MEM_HOST_NO_ACCESS);
    CLDIAG_TAKE(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    CLDIAG_TAKE(CL_MEM_SVM_ATOMICS);
  }
#undef CLDIAG_TAKE
  if (flags != 0 || names.empty()) names.push_back(text("{}", flags));
  return join(names, " | ");
}

std::string constant_text(std::uint32_t value) {
#define CLDIAG_NAMED(name) \
  if (value == (name)) return #name;
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE1D)
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE1D_ARRAY)
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE1D_BUFFER)
  CLDIAG_NAMED(CL_EVENT_COMMAND_EXECUTION_STATUS)
  CLDIAG_NAMED(CL_MEM_MAP_COUNT)
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE2D)
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE2D_ARRAY)
  CLDIAG_NAMED(CL_MEM_OBJECT_IMAGE3D)
  CLDIAG_NAMED(CL_ADDRESS_NONE)
  CLDIAG_NAMED(CL_ADDRESS_CLAMP)
  CLDIAG_NAMED(CL_ADDRESS_CLAMP_TO_EDGE)
  CLDIAG_NAMED(CL_ADDRESS_REPEAT)
  CLDIAG_NAMED(CL_ADDRESS_MIRRORED_REPEAT)
  CLDIAG_NAMED(CL_FILTER_NEAREST)
  CLDIAG_NAMED(CL_FILTER_LINEAR)
#undef CLDIAG_NAMED
  return format_part_name(value).empty() ? text("{:#x}", value) : std::string(format_part_name(value));
}

}  // namespace cldiag::recording
