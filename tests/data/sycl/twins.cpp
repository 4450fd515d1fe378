// The kernels of tests/bench/kernels.cl in SYCL, since Intel's device sanitizer takes no OpenCL C. They get the
// launches that kernel_times.py gives them. Usage: twins ITEMS NAME. Prints the seconds of one launch, after some that
// are not timed.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <random>

using sycl::float4, sycl::rotate, sycl::rsqrt;

#define ITEM sycl::ext::oneapi::this_work_item::get_nd_item<1>()
#define get_global_id(d) ITEM.get_global_linear_id()
#define get_local_id(d) ITEM.get_local_linear_id()
#define get_group_id(d) ITEM.get_group_linear_id()
#define get_local_size(d) ITEM.get_local_range(0)
#define barrier(fences) sycl::group_barrier(ITEM.get_group())
#define LOCAL(...) *sycl::ext::oneapi::group_local_memory_for_overwrite<__VA_ARGS__>(ITEM.get_group())
#include "kernels.hpp"  // scripts/benchmark_spirv.py makes it.

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  sycl::queue queue(sycl::property::queue::in_order{});
  const auto on_device = [&]<class Value>(const std::vector<Value>& values) {
    Value* const copy = sycl::malloc_device<Value>(values.size(), queue);
    queue.copy(values.data(), copy, values.size()).wait();
    return copy;
  };
  const int items = std::atoi(argv[1]);
  const int bodies = 8 * static_cast<int>(std::sqrt(items));
  std::mt19937 dice(1);
  std::vector<int> numbers(items);
  std::iota(numbers.begin(), numbers.end(), 0);
  const int* sorted = on_device(numbers);
  std::shuffle(numbers.begin(), numbers.end(), dice);
  const int* shuffled = on_device(numbers);
  int* integers = on_device(numbers);
  for (int i = 0; i <= items / 8; ++i) numbers[i] = 8 * i;
  const int* starts = on_device(numbers);
  std::vector<float> reals(items);
  for (float& real : reals) real = std::generate_canonical<float, 24>(dice);
  const float* in = on_device(reals);
  const float* more = on_device(reals);
  float* out = on_device(reals);
  int time = 0;
#define LAUNCH(count, call)                                                             \
  [&] {                                                                                 \
    const int now = ++time;                                                             \
    queue.parallel_for(sycl::nd_range<1>(count, 256), [=](sycl::nd_item<1>) { call; }); \
  }
  const std::map<std::string, std::function<void()>> launches{
      {"sparse product", LAUNCH(items / 8, sparse_product(starts, shuffled, in, more, out))},
      {"binary search", LAUNCH(items / 4, binary_search(sorted, shuffled, integers, items))},
      {"scatter", LAUNCH(items, scatter(shuffled, in, out))},
      {"local scan", LAUNCH(items / 2, local_scan((const uint*)shuffled, (uint*)integers))},
      {"bitonic sort", LAUNCH(items, bitonic_sort(shuffled, integers))},
      {"n-body", LAUNCH(bodies, n_body((const float4*)in, (float4*)out, bodies))},
      {"hash rounds", LAUNCH(items, hash_rounds((const uint*)shuffled, (uint*)integers))},
      {"changing scalar", LAUNCH(items, changing_scalar(in, out, items, now))}};
  const std::function<void()>& launch = launches.at(argv[2]);
  for (int i = 0; i < (argv[2] == std::string("changing scalar") ? 100 : 2); ++i) launch();
  queue.wait();
  std::chrono::duration<double> taken{};
  int rounds = 0;
  for (const auto start = std::chrono::steady_clock::now(); rounds < 3 || taken.count() < 0.2; ++rounds) {
    launch();
    queue.wait();
    taken = std::chrono::steady_clock::now() - start;
  }
  std::printf("%.9f\n", taken.count() / rounds);
  std::fflush(stdout);
  std::_Exit(0);  // The sanitizer can hang at a normal end.
}
