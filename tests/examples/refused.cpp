// A program that checks each call, and stops at the first that is refused. Each variant has a beginner's mistake.
#include "example.hpp"

namespace {

void check(cl_int code) {
  if (code != CL_SUCCESS) std::exit(9);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mistake = variant(argc, argv);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, mistake == "device" ? CL_DEVICE_TYPE_ACCELERATOR : CL_DEVICE_TYPE_ALL, 1, &device,
                       nullptr));

  const Setup cl(nullptr);
  cl_int code = CL_SUCCESS;
  const char* source = mistake == "build" ? "kernel void fill(global int* out) { *out = undeclared; }" : fill_source;
  cl_program program = clCreateProgramWithSource(cl.context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, mistake == "name" ? "fil" : "fill", &code);
  check(code);

  cl_mem out = cl.buffer(4000);
  const cl_long value = 1;
  check(clSetKernelArg(kernel, mistake == "index" ? 2 : 0, sizeof(cl_mem), &out));
  if (mistake != "unset") check(clSetKernelArg(kernel, 1, mistake == "size" ? sizeof value : sizeof(cl_int), &value));
  const std::size_t range = 1000;
  const std::size_t group = mistake == "group" ? 7 : 10;
  check(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &range, &group, 0, nullptr, nullptr));
  // PoCL can crash in a process that exits while a kernel is being compiled.
  check(clFinish(cl.queue));

  std::vector<char> result(mistake == "read" ? 8000 : 4000);
  check(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, result.size(), result.data(), 0, nullptr, nullptr));
  return mistake == "own-status" ? 9 : 0;
}
