// Correct programs to time with and without `watch`. Usage: workloads NAME SIZE ROUNDS.
// Prints the seconds that the rounds took, after one that is not timed.
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "../examples/example.hpp"

namespace {

constexpr const char* source = R"(
kernel void nothing(global float* a, global float* b, global float* c, int n) {}
kernel void product(global const float* a, global const float* b, global float* c, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
})";

}  // namespace

/// Replaces one of a thousand live blocks in each round, and touches it once. Their sizes are below `size`.
double allocate(std::size_t size, long rounds) {
  std::vector<std::unique_ptr<char[]>> blocks(1000);
  const auto start = std::chrono::steady_clock::now();
  std::uint64_t random = 1;
  for (long round = 0; round < rounds; ++round) {
    random = random * 6364136223846793005U + 1;
    std::unique_ptr<char[]>& block = blocks[(random >> 50) % blocks.size()];
    block.reset(new char[1 + (random >> 30) % size]);
    *static_cast<volatile char*>(block.get()) = 1;
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Creates buffers that all stay alive, with one launch on each.
double many_buffers(const Setup& cl, std::size_t size, long rounds) {
  cl_kernel kernel = cl.kernel("nothing");
  const auto start = std::chrono::steady_clock::now();
  std::vector<cl_mem> buffers(rounds);
  for (cl_mem& buffer : buffers) buffer = cl.buffer(size);
  for (cl_mem buffer : buffers) {
    set_arguments(kernel, buffer, buffer, buffer, cl_int{0});
    clEnqueueTask(cl.queue, kernel, 0, nullptr, nullptr);
    clFinish(cl.queue);
  }
  for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string name = argv[1];
  const std::size_t size = std::strtoul(argv[2], nullptr, 10);
  const long rounds = std::strtol(argv[3], nullptr, 10);
  const bool empty = name == "storm" || name == "finish" || name == "arguments";
  const Setup cl(source);
  if (name == "allocate" || name == "buffers") {
    std::printf("%.9f\n", name == "allocate" ? allocate(size, rounds) : many_buffers(cl, size, rounds));
    return 0;
  }
  std::vector<float> content(size * size);
  for (std::size_t i = 0; i < content.size(); ++i) content[i] = static_cast<float>(i * 2654435761U % 1000003) / 1000003;
  const auto filled = [&] {
    return clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, content.size() * sizeof(float), content.data(), nullptr);
  };
  cl_kernel kernel = cl.kernel(empty ? "nothing" : name.c_str());
  cl_mem first = filled();
  set_arguments(kernel, first, filled(), filled(), static_cast<cl_int>(size));

  const std::size_t range[] = {size, size};
  const std::size_t group[] = {empty ? 1U : 16U, empty ? 1U : 16U};
  std::chrono::steady_clock::time_point start;
  for (long round = 0; round <= rounds; ++round) {
    if (round == 1) start = std::chrono::steady_clock::now();
    const cl_int code = name == "arguments"
                            ? clSetKernelArg(kernel, 0, sizeof(cl_mem), &first)
                            : clEnqueueNDRangeKernel(cl.queue, kernel, 2, nullptr, range, group, 0, nullptr, nullptr);
    const bool waits = (name != "storm" && name != "arguments") || round % 1024 == 0 || round == rounds;
    if (code != CL_SUCCESS || (waits && clFinish(cl.queue) != CL_SUCCESS)) return 1;
  }
  std::printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
