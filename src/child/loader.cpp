// The OpenCL functions that cldiag calls, defined here and forwarded to a loader that is opened at run time.
// So the executable starts without a loader, and needs nothing newer than OpenCL 1.2 from one.
#include "loader.hpp"

#include <CL/cl.h>

#include <array>

#include "cldiag/base/text.hpp"
#include "cldiag/child/main.hpp"
#include "cldiag/os/library.hpp"
#include "cldiag/os/this_process.hpp"

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

// clang-format off
#define INFO_PARAMETERS cl_uint name, size_t size, void* value, size_t* used
#define WAIT_PARAMETERS cl_uint waits, const cl_event* list, cl_event* event
#define EACH_FUNCTION(X) \
  X(cl_int, clGetPlatformIDs, (cl_uint n, cl_platform_id* out, cl_uint* found), (n, out, found)) \
  X(cl_int, clGetPlatformInfo, (cl_platform_id p, INFO_PARAMETERS), (p, name, size, value, used)) \
  X(cl_int, clGetDeviceIDs, (cl_platform_id p, cl_device_type type, cl_uint n, cl_device_id* out, cl_uint* found), \
    (p, type, n, out, found)) \
  X(cl_int, clGetDeviceInfo, (cl_device_id d, INFO_PARAMETERS), (d, name, size, value, used)) \
  X(cl_int, clRetainDevice, (cl_device_id d), (d)) \
  X(cl_int, clReleaseDevice, (cl_device_id d), (d)) \
  X(cl_context, clCreateContext, (const cl_context_properties* properties, cl_uint n, const cl_device_id* devices, \
    ContextCallback callback, void* user, cl_int* code), (properties, n, devices, callback, user, code)) \
  X(cl_int, clRetainContext, (cl_context c), (c)) \
  X(cl_int, clReleaseContext, (cl_context c), (c)) \
  X(cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id d, cl_command_queue_properties properties, \
    cl_int* code), (c, d, properties, code)) \
  X(cl_int, clRetainCommandQueue, (cl_command_queue q), (q)) \
  X(cl_int, clReleaseCommandQueue, (cl_command_queue q), (q)) \
  X(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags flags, size_t size, void* host, cl_int* code), \
    (c, flags, size, host, code)) \
  X(cl_int, clReleaseMemObject, (cl_mem m), (m)) \
  X(cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char** texts, const size_t* sizes, \
    cl_int* code), (c, n, texts, sizes, code)) \
  X(cl_int, clBuildProgram, (cl_program p, cl_uint n, const cl_device_id* devices, const char* options, \
    BuildCallback callback, void* user), (p, n, devices, options, callback, user)) \
  X(cl_program, clCreateProgramWithBinary, (cl_context c, cl_uint n, const cl_device_id* devices, const size_t* sizes, \
    const unsigned char** binaries, cl_int* each, cl_int* code), (c, n, devices, sizes, binaries, each, code)) \
  X(cl_int, clCompileProgram, (cl_program p, cl_uint n, const cl_device_id* devices, const char* options, cl_uint count, \
    const cl_program* headers, const char** names, BuildCallback callback, void* user), \
    (p, n, devices, options, count, headers, names, callback, user)) \
  X(cl_program, clLinkProgram, (cl_context c, cl_uint n, const cl_device_id* devices, const char* options, \
    cl_uint count, const cl_program* inputs, BuildCallback callback, void* user, cl_int* code), \
    (c, n, devices, options, count, inputs, callback, user, code)) \
  X(cl_int, clCreateKernelsInProgram, (cl_program p, cl_uint n, cl_kernel* out, cl_uint* found), (p, n, out, found)) \
  X(cl_mem, clCreateSubBuffer, (cl_mem m, cl_mem_flags flags, cl_buffer_create_type type, const void* region, \
    cl_int* code), (m, flags, type, region, code)) \
  X(cl_mem, clCreateImage, (cl_context c, cl_mem_flags flags, const cl_image_format* format, \
    const cl_image_desc* shape, void* host, cl_int* code), (c, flags, format, shape, host, code)) \
  X(cl_sampler, clCreateSampler, (cl_context c, cl_bool normalised, cl_addressing_mode addressing, \
    cl_filter_mode filter, cl_int* code), (c, normalised, addressing, filter, code)) \
  X(cl_int, clEnqueueReadImage, (cl_command_queue q, cl_mem m, cl_bool block, const size_t* origin, \
    const size_t* region, size_t row, size_t slice, void* host, WAIT_PARAMETERS), \
    (q, m, block, origin, region, row, slice, host, waits, list, event)) \
  X(cl_int, clGetProgramBuildInfo, (cl_program p, cl_device_id d, INFO_PARAMETERS), (p, d, name, size, value, used)) \
  X(cl_int, clGetProgramInfo, (cl_program p, INFO_PARAMETERS), (p, name, size, value, used)) \
  X(cl_int, clReleaseProgram, (cl_program p), (p)) \
  X(cl_int, clReleaseKernel, (cl_kernel k), (k)) \
  X(cl_kernel, clCreateKernel, (cl_program p, const char* name, cl_int* code), (p, name, code)) \
  X(cl_int, clSetKernelArg, (cl_kernel k, cl_uint index, size_t size, const void* value), (k, index, size, value)) \
  X(cl_int, clGetKernelInfo, (cl_kernel k, INFO_PARAMETERS), (k, name, size, value, used)) \
  X(cl_int, clGetKernelWorkGroupInfo, (cl_kernel k, cl_device_id d, INFO_PARAMETERS), \
    (k, d, name, size, value, used)) \
  X(cl_int, clWaitForEvents, (cl_uint n, const cl_event* list), (n, list)) \
  X(cl_int, clGetEventInfo, (cl_event e, INFO_PARAMETERS), (e, name, size, value, used)) \
  X(cl_int, clReleaseEvent, (cl_event e), (e)) \
  X(cl_int, clFlush, (cl_command_queue q), (q)) \
  X(cl_int, clFinish, (cl_command_queue q), (q)) \
  X(cl_int, clEnqueueReadBuffer, (cl_command_queue q, cl_mem m, cl_bool block, size_t offset, size_t size, \
    void* host, WAIT_PARAMETERS), (q, m, block, offset, size, host, waits, list, event)) \
  X(cl_int, clEnqueueWriteBuffer, (cl_command_queue q, cl_mem m, cl_bool block, size_t offset, size_t size, \
    const void* host, WAIT_PARAMETERS), (q, m, block, offset, size, host, waits, list, event)) \
  X(void*, clEnqueueMapBuffer, (cl_command_queue q, cl_mem m, cl_bool block, cl_map_flags flags, size_t offset, \
    size_t size, WAIT_PARAMETERS, cl_int* code), (q, m, block, flags, offset, size, waits, list, event, code)) \
  X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue q, cl_mem m, void* mapped, WAIT_PARAMETERS), \
    (q, m, mapped, waits, list, event)) \
  X(cl_event, clCreateUserEvent, (cl_context c, cl_int* code), (c, code)) \
  X(cl_int, clSetUserEventStatus, (cl_event e, cl_int status), (e, status)) \
  X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue q, cl_kernel k, cl_uint dimensions, const size_t* offset, \
    const size_t* range, const size_t* group, WAIT_PARAMETERS), \
    (q, k, dimensions, offset, range, group, waits, list, event))
// A loader may lack these of OpenCL 2.0. Then no block is ever allocated, and so the others are not called.
#define EACH_SVM_FUNCTION(X) \
  X(cl_int, clEnqueueSVMMemcpy, (cl_command_queue q, cl_bool block, void* to, const void* from, size_t size, \
    WAIT_PARAMETERS), (q, block, to, from, size, waits, list, event)) \
  X(void, clSVMFree, (cl_context c, void* block), (c, block)) \
  X(cl_int, clSetKernelArgSVMPointer, (cl_kernel k, cl_uint index, const void* block), (k, index, block))
// clang-format on

namespace {

#define TABLE_ENTRY(result, function, parameters, arguments) decltype(&::function) function##_;
struct {
  EACH_FUNCTION(TABLE_ENTRY)
  EACH_SVM_FUNCTION(TABLE_ENTRY)
  TABLE_ENTRY(, clSVMAlloc, , )
} table;

cldiag::os::Library loader;

}  // namespace

#define FORWARD(result, function, parameters, arguments) \
  result CL_API_CALL function parameters { return table.function##_ arguments; }
EACH_FUNCTION(FORWARD)
EACH_SVM_FUNCTION(FORWARD)

void* CL_API_CALL clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return table.clSVMAlloc_ != nullptr ? table.clSVMAlloc_(context, flags, size, alignment) : nullptr;
}

namespace cldiag::child {

std::string open_loader() {
  const std::string name = os::environment(loader_variable).value_or(os::opencl_loader_name());
  loader = os::load_library(name);
  if (loader.handle == nullptr) return loader.error;
  Lines missing;
#define LOOK_UP(result, function, parameters, arguments)                                           \
  table.function##_ = reinterpret_cast<decltype(&::function)>(os::find_symbol(loader, #function)); \
  if (table.function##_ == nullptr) missing.emplace_back(#function);
  EACH_FUNCTION(LOOK_UP)
  if (!missing.empty()) return text("{} is older than OpenCL 1.2: it lacks {}", name, listed(missing));
  EACH_SVM_FUNCTION(LOOK_UP)
  LOOK_UP(, clSVMAlloc, , )
  return "";
}

void* loader_function(const std::string& name) { return os::find_symbol(loader, name.c_str()); }

std::string describe_loader() {
  using Info = cl_int(CL_API_CALL*)(cl_uint, size_t, void*, size_t*);
  const auto extension =
      reinterpret_cast<void*(CL_API_CALL*)(const char*)>(os::find_symbol(loader, "clGetExtensionFunctionAddress"));
  const auto info = reinterpret_cast<Info>(extension != nullptr ? extension("clGetICDLoaderInfoOCLICD") : nullptr);
  Lines parts;
  for (const cl_uint name : {3U, 2U}) {  // cl_loader_info: the name, the version
    std::array<char, 256> value{};
    if (info != nullptr && info(name, value.size() - 1, value.data(), nullptr) == CL_SUCCESS)
      parts.emplace_back(value.data());
  }
  const std::string path = os::library_path(os::find_symbol(loader, "clGetPlatformIDs"));
  return parts.empty() ? path : text("{} ({})", path, join(parts, " "));
}

}  // namespace cldiag::child
