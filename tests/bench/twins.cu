// The kernels of kernels.cl as CUDA kernels, since Compute Sanitizer takes no OpenCL. They get the launches that
// kernel_times.py gives them. Usage: twins ITEMS NAME. Prints the seconds of one launch, after one that is not timed.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

struct alignas(16) Four {
  float x, y, z, w;

  Four() = default;
  __device__ Four(float all) : x(all), y(all), z(all), w(all) {}
  __device__ Four(float a, float b, float c, float d) : x(a), y(b), z(c), w(d) {}
  __device__ Four operator-(Four o) const { return {x - o.x, y - o.y, z - o.z, w - o.w}; }
  __device__ Four operator*(float f) const { return {x * f, y * f, z * f, w * f}; }
  __device__ void operator+=(Four o) { *this = {x + o.x, y + o.y, z + o.z, w + o.w}; }
};

#define float4 Four
#define get_global_id(d) (blockIdx.x * blockDim.x + threadIdx.x)
#define get_local_id(d) threadIdx.x
#define get_group_id(d) blockIdx.x
#define get_local_size(d) blockDim.x
#define barrier(fences) __syncthreads()
#define rotate(x, by) __funnelshift_l(x, x, by)
#include "kernels.cuh"  // scripts/benchmark.py makes it.

template <class Value>
Value* on_device(const std::vector<Value>& values) {
  Value* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(Value));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice);
  return copy;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int items = std::atoi(argv[1]);
  const int bodies = 8 * static_cast<int>(std::sqrt(items));
  const int groups = items / 256;
  std::mt19937 dice(1);
  std::vector<int> numbers(items + 8);
  std::iota(numbers.begin(), numbers.end(), 0);
  const int* sorted = on_device(numbers);
  for (int i = 0; i <= items / 8; ++i) numbers[i] = 8 * i;
  const int* starts = on_device(numbers);
  numbers.resize(items);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), dice);
  const int* shuffled = on_device(numbers);
  int* integers = on_device(numbers);
  std::vector<float> reals(items);
  for (float& real : reals) real = std::generate_canonical<float, 24>(dice);
  const float* in = on_device(reals);
  const float* more = on_device(reals);
  float* out = on_device(reals);
  int time = 0;
  const std::map<std::string, std::function<void()>> launches{
      {"sparse product", [&] { sparse_product<<<groups / 8, 256>>>(starts, shuffled, in, more, out); }},
      {"binary search", [&] { binary_search<<<groups / 4, 256>>>(sorted, shuffled, integers, items); }},
      {"scatter", [&] { scatter<<<groups, 256>>>(shuffled, in, out); }},
      {"local scan", [&] { local_scan<<<groups / 2, 256>>>((const uint*)shuffled, (uint*)integers); }},
      {"bitonic sort", [&] { bitonic_sort<<<groups, 256>>>(shuffled, integers); }},
      {"n-body", [&] { n_body<<<bodies / 256, 256>>>((const Four*)in, (Four*)out, bodies); }},
      {"hash rounds", [&] { hash_rounds<<<groups, 256>>>((const uint*)shuffled, (uint*)integers); }},
      {"changing scalar", [&] { changing_scalar<<<groups, 256>>>(in, out, items, ++time); }}};
  const std::function<void()>& launch = launches.at(argv[2]);
  std::chrono::duration<double> taken{};
  int rounds = 0;
  for (int batch = 0; batch == 0 || taken.count() < 0.1; batch = std::max(1, rounds / 2)) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < std::max(batch, 1); ++i) launch();
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    if (batch > 0) taken += std::chrono::steady_clock::now() - start;
    rounds += batch;
  }
  std::printf("%.9f\n", taken.count() / rounds);
}
