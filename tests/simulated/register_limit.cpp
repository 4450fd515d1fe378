// A layer that makes PoCL refuse a group of more than 512 as NVIDIA's driver does for a kernel with many registers. It
// does so for the kernels whose names begin with $SIM_HEAVY, unless they were built with a limit on their registers.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

namespace {

cl_icd_dispatch next;
cl_icd_dispatch own;

cl_int answer(const void* bytes, size_t count, size_t size, void* value, size_t* used) {
  if (used != nullptr) *used = count;
  if (value != nullptr && size < count) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, count);
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* used) {
  constexpr cl_uint registers = 65536;
  if (name == CL_DEVICE_REGISTERS_PER_BLOCK_NV) return answer(&registers, sizeof registers, size, value, used);
  if (name != CL_DEVICE_EXTENSIONS) return next.clGetDeviceInfo(device, name, size, value, used);
  std::array<char, 8192> real{};
  next.clGetDeviceInfo(device, name, real.size() - 1, real.data(), nullptr);
  const std::string all = std::string("cl_nv_compiler_options ") + real.data();
  return answer(all.c_str(), all.size() + 1, size, value, used);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*callback)(cl_program, void*), void* data) {
  const std::string limit = "-cl-nv-maxrregcount=64";
  std::string options = given != nullptr ? given : "";
  if (const std::size_t at = options.find(limit); at != std::string::npos)
    options.replace(at, limit.size(), "-DFEW_REGISTERS");
  return next.clBuildProgram(program, count, devices, options.c_str(), callback, data);
}

bool is_heavy(cl_command_queue queue, cl_kernel kernel) {
  std::array<char, 256> name{};
  std::array<char, 4096> options{};
  cl_program program = nullptr;
  cl_device_id device = nullptr;
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  next.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program), nullptr);
  next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
  next.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size() - 1, options.data(), nullptr);
  const char* const heavy = std::getenv("SIM_HEAVY");  // NOLINT(concurrency-mt-unsafe)
  return heavy != nullptr && std::string(name.data()).starts_with(heavy) &&
         std::strstr(options.data(), "FEW_REGISTERS") == nullptr;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint count, const cl_event* waits, cl_event* event) {
  if (local != nullptr && *local > 512 && is_heavy(queue, kernel)) return CL_OUT_OF_RESOURCES;
  return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size, void* value,
                  size_t* used) {
  constexpr size_t stated = 256;
  return name == CL_KERNEL_WORK_GROUP_SIZE ? answer(&stated, sizeof stated, size, value, used)
                                           : next.clGetKernelWorkGroupInfo(kernel, device, name, size, value, used);
}

}  // namespace

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** table) {
  *own_entries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
  std::memcpy(&next, target, *own_entries * sizeof(void*));
  own.clGetDeviceInfo = device_info;
  own.clBuildProgram = build;
  own.clEnqueueNDRangeKernel = launch;
  own.clGetKernelWorkGroupInfo = group_info;
  *table = &own;
  return CL_SUCCESS;
}
