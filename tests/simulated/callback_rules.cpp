// A layer for between cldiag and a real driver. It ends the process at any call from inside a callback that can wait
// for the driver, unless that is the very call which the program is making. Real drivers only sometimes hang on those.
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <tuple>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

namespace {

cl_icd_dispatch next;
cl_icd_dispatch own;

void forbid(const char* function) {
  // The program's answer is null outside a callback.
  static const auto current_call = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "call_in_callback"));
  const char* const call = current_call != nullptr ? current_call() : nullptr;
  if (call == nullptr || std::strcmp(call, function) == 0) return;
  std::fprintf(stderr, "%s was called in a callback, during %s\n", function, call);
  std::abort();
}

/// With `flag`, it blocks only if the argument in that place says so.
template <auto member, int flag, class Result, class... Arguments>
void guard(const char* name, Result (* /*like*/)(Arguments...)) {
  static const char* const function = name;
  own.*member = [](Arguments... arguments) {
    if constexpr (flag < 0) {
      forbid(function);
    } else if (std::get<flag>(std::tuple(arguments...)) != CL_FALSE) {
      forbid("a blocking transfer");
    }
    return (next.*member)(arguments...);
  };
}

/// cldiag takes other paths where the host cannot reach the device's memory.
cl_int device_info_of_gpu(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* used) {
  const cl_int code = next.clGetDeviceInfo(device, name, size, value, used);
  if (name == CL_DEVICE_TYPE && value != nullptr) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  const char* vendor = std::getenv("SIM_AS_GPU");  // NOLINT(concurrency-mt-unsafe)
  if (name == CL_DEVICE_VENDOR_ID && value != nullptr && vendor != nullptr && std::string_view(vendor) == "nvidia")
    *static_cast<cl_uint*>(value) = 0x10DE;
  return code;
}

}  // namespace

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** table) {
  *own_entries = std::min<cl_uint>(entries, sizeof own / sizeof(void*));
  std::memcpy(&next, target, *own_entries * sizeof(void*));
#define GUARD(name, flag) guard<&cl_icd_dispatch::name, flag>(#name, next.name)
  GUARD(clFinish, -1);
  GUARD(clWaitForEvents, -1);
  GUARD(clGetEventInfo, -1);
  GUARD(clBuildProgram, -1);
  GUARD(clCompileProgram, -1);
  GUARD(clLinkProgram, -1);
  GUARD(clCreateCommandQueue, -1);
  GUARD(clReleaseCommandQueue, -1);
  GUARD(clEnqueueReadBuffer, 2);
  GUARD(clEnqueueWriteBuffer, 2);
  GUARD(clEnqueueReadImage, 2);
  GUARD(clEnqueueMapBuffer, 2);
  GUARD(clEnqueueMapImage, 2);
  GUARD(clEnqueueSVMMemcpy, 1);
  if (std::getenv("SIM_AS_GPU") != nullptr) own.clGetDeviceInfo = device_info_of_gpu;  // NOLINT(concurrency-mt-unsafe)
  *table = &own;
  return CL_SUCCESS;
}
