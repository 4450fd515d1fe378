#include "error_markers.hpp"

namespace cldiag {

std::vector<std::string_view> error_markers() {
  // clang-format off
  return {
      "opencl", "ocl ", "ocl:", "cl::", "cl error", "clerror", "clexception", "what()", "enqueue", "clbuild",
      "clclone", "clcompile", "clcreate", "clfinish", "clflush", "clget", "cllink", "clrelease", "clretain", "clset",
      "clsvm", "clunload", "clwait", "cl_build", "cl_com", "cl_context_t", "cl_d3d", "cl_device_not",
      "cl_device_partition_f", "cl_dx9", "cl_egl", "cl_exec", "cl_image_format", "cl_in", "cl_kernel_arg_info",
      "cl_link", "cl_map_f", "cl_max_size", "cl_mem_copy_o", "cl_mem_object", "cl_misal", "cl_out", "cl_platform_not",
      "cl_profiling_info", "cl_va_", "cl_accel", "clout", "clinvalid", "command queue", "command_queue",
      "commandqueue", "allocation fail", "allocation_fail", "allocationfail", "program failure", "program_failure",
      "programfailure", "mem object", "mem_object", "memobject", "memory object", "work group size",
      "work_group_size", "workgroupsize", "work-group size", "work item size", "work_item_size", "workitemsize",
      "kernel arg", "kernel_arg", "kernelarg", "wait list", "wait_list", "waitlist", "platform not found",
      "platform_not_found", "platformnotfound", "global work size", "global_work_size", "globalworksize",
      "program executable", "program_executable", "programexecutable", "sub buffer offset", "sub_buffer_offset",
      "subbufferoffset",
  };
  // clang-format on
}

}  // namespace cldiag
