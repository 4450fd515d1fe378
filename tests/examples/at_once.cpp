// A correct program whose threads take each step at the same moment, so that the layer's first-time work overlaps:
// builds, first launches, trial runs, the records of partly written buffers, and releases.
#include <array>
#include <barrier>
#include <numeric>
#include <thread>

#include "example.hpp"

namespace {

constexpr std::size_t threads = 4;
constexpr std::size_t items = 64;
constexpr std::size_t bytes = items * sizeof(cl_int);

constexpr const char* source = R"(
kernel void evens(global int* out, global const int* in, int n) {
  int i = get_global_id(0);
  if (in[i] % 2 == 0) out[in[i]] = n;
}
kernel void odds(global int* out, global const int* in, int n) {
  int i = get_global_id(0), sum = n;
  for (int at = i; at != 0; at = in[at] % at) sum += at;
  if (in[i] % 2 == 1) out[in[i]] = sum;
}
kernel void mirror(global int* out, global const int* in, int n) {
  local int tile[64];
  tile[in[get_local_id(0)]] = out[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[63 - get_local_id(0)] + n;
})";

cl_int work(const Setup& shared, cl_mem in, cl_int number, std::barrier<>& step) {
  cl_command_queue queue = clCreateCommandQueue(shared.context, shared.device, 0, nullptr);
  const char* text = source;
  cl_program own = clCreateProgramWithSource(shared.context, 1, &text, nullptr, nullptr);
  step.arrive_and_wait();
  clBuildProgram(own, 1, &shared.device, "", nullptr, nullptr);
  cl_int sum = 0;
  for (cl_program program : {shared.program, own}) {
    cl_mem out = shared.buffer(bytes);
    for (const char* name : {"evens", "odds", "mirror"}) {
      cl_kernel kernel = clCreateKernel(program, name, nullptr);
      for (cl_int round = 0; round < 3; ++round) {
        set_arguments(kernel, out, in, number + round);
        step.arrive_and_wait();
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr);
        clFinish(queue);
      }
      clReleaseKernel(kernel);
    }
    std::array<cl_int, items> results{};
    step.arrive_and_wait();
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, results.data(), 0, nullptr, nullptr);
    sum = std::accumulate(results.begin(), results.end(), sum);
    clReleaseMemObject(out);
  }
  step.arrive_and_wait();
  clReleaseProgram(own);
  clReleaseCommandQueue(queue);
  return sum;
}

}  // namespace

int main() {
  const Setup shared(source);
  std::array<cl_int, items> numbers{};
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  cl_mem in = clCreateBuffer(shared.context, CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
  std::barrier<> step(threads);
  std::array<cl_int, threads> sums{};
  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (std::size_t i = 0; i < threads; ++i)
    workers.emplace_back([&, i] { sums.at(i) = work(shared, in, static_cast<cl_int>(i), step); });
  for (std::thread& worker : workers) worker.join();
  for (const cl_int sum : sums) std::printf("%d\n", sum);
}
