#include "recover.hpp"

#include <future>
#include <thread>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/names.hpp"

namespace cldiag::child {
namespace {

bool works(cl_context context, cl_command_queue queue, cl_program program, cl_int value) {
  if (context == nullptr || queue == nullptr || program == nullptr) return false;
  cl_kernel fill = clCreateKernel(program, "fill", nullptr);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, repro::buffer_bytes, nullptr, nullptr);
  cl_int result = 0;
  return fill != nullptr && out != nullptr && clSetKernelArg(fill, 0, sizeof(cl_mem), &out) == CL_SUCCESS &&
         clSetKernelArg(fill, 1, sizeof value, &value) == CL_SUCCESS &&
         clEnqueueNDRangeKernel(queue, fill, 1, nullptr, &repro::ints, nullptr, 0, nullptr, nullptr) == CL_SUCCESS &&
         clFinish(queue) == CL_SUCCESS &&
         clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr) == CL_SUCCESS &&
         result == value;
}

}  // namespace

bool works_after(Recovery reset, repro::Bench bench, cl_device_id device) {
  if (reset == Recovery::new_context) {
    bench.context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    if (bench.context == nullptr) return false;
    const char* source = embedded_file("kernels/common.cl").data();
    bench.program = clCreateProgramWithSource(bench.context, 1, &source, nullptr, nullptr);
    if (bench.program == nullptr || clBuildProgram(bench.program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS)
      return false;
  }
  if (reset != Recovery::same_queue && bench.context != nullptr)
    bench.queue = clCreateCommandQueue(bench.context, device, 0, nullptr);
  return works(bench.context, bench.queue, bench.program, 0x5AFE + static_cast<cl_int>(reset));
}

void try_recovery(Record& record, const repro::Bench& bench, cl_device_id device, double patience) {
  record.allowance_ms = static_cast<std::uint32_t>(patience * 1000);
  record.append({"stage", "recover"});
  for (const Recovery reset : {Recovery::same_queue, Recovery::new_queue, Recovery::new_context}) {
    if (device == nullptr) return;
    std::packaged_task<bool()> task([=] { return works_after(reset, bench, device); });
    std::future<bool> answer = task.get_future();
    std::thread(std::move(task)).detach();
    const bool worked =
        answer.wait_for(std::chrono::duration<double>(patience)) == std::future_status::ready && answer.get();
    record.append({"recovery", std::string(name_of(reset)), worked ? 1.0 : 0.0});
    if (worked) return;
  }
}

}  // namespace cldiag::child
