#include "recording/c_constants.hpp"

#include <CL/cl.h>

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

}  // namespace cldiag::recording
