// Waits that do not end. Variants: kernel (an hour's work), out-of-order (the same after a short launch),
// user-event, polling, unflushed, and slow-thread, which sets its user event after an hour.
#include <chrono>
#include <thread>

#include "example.hpp"

constexpr const char* source = R"(kernel void spin(global int* out, ulong rounds) {
  uint state = 1;
  for (ulong i = 0; i < rounds; ++i) state = (state ^ (state >> 7)) * 1664525u + 1013904223u;
  out[0] = state;
}
kernel void nothing(void) {})";

int main(int argc, char** argv) {
  const std::string fault = variant(argc, argv);
  Setup cl(source);
  const std::size_t one = 1;
  if (fault == "out-of-order") {
    cl.queue = clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
    clEnqueueNDRangeKernel(cl.queue, cl.kernel("nothing"), 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
  }
  cl_kernel spin = cl.kernel("spin");
  set_arguments(spin, cl.buffer(4096), fault == "kernel" || fault == "out-of-order" ? cl_ulong{3600'000'000'000} : 1);
  cl_event first = nullptr;
  if (fault == "user-event" || fault == "polling" || fault == "slow-thread")
    first = clCreateUserEvent(cl.context, nullptr);
  if (fault == "slow-thread") {
    std::thread([first] {
      std::this_thread::sleep_for(std::chrono::hours(1));
      clSetUserEventStatus(first, CL_COMPLETE);
    }).detach();
  }
  if (fault == "unflushed")
    clEnqueueNDRangeKernel(clCreateCommandQueue(cl.context, cl.device, 0, nullptr), spin, 1, nullptr, &one, nullptr, 0,
                           nullptr, &first);
  cl_event second = nullptr;
  clEnqueueNDRangeKernel(cl.queue, spin, 1, nullptr, &one, nullptr, first != nullptr ? 1 : 0,
                         first != nullptr ? &first : nullptr, &second);
  std::puts("waiting");
  std::fflush(stdout);
  for (cl_int status = CL_QUEUED; fault == "polling" && status != CL_COMPLETE;)
    clGetEventInfo(second, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  clFinish(cl.queue);
}
