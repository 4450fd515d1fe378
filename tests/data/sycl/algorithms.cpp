// A correct program whose work is done by SYCL's own reductions, scans and sorts.
#include <algorithm>
#include <cstdio>
#include <sycl/ext/oneapi/experimental/group_sort.hpp>
#include <sycl/sycl.hpp>

int main() {
  namespace experimental = sycl::ext::oneapi::experimental;
  constexpr int count = 503;
  const sycl::nd_range<1> one_group(64, 64);
  sycl::queue queue{sycl::property::queue::in_order()};
  int* keys = sycl::malloc_shared<int>(count, queue);
  int* sums = sycl::malloc_shared<int>(count, queue);
  int* total = sycl::malloc_shared<int>(1, queue);
  for (int i = 0; i < count; ++i) keys[i] = i * 7919 % 1009 - 500;
  *total = 0;

  queue.parallel_for(count, sycl::reduction(total, sycl::plus<>()), [=](sycl::id<1> i, auto& sum) { sum += keys[i]; });
  queue.parallel_for(one_group, [=](sycl::nd_item<1> item) {
    sycl::joint_inclusive_scan(item.get_group(), keys, keys + count, sums, sycl::plus<>());
  });
  queue.submit([&](sycl::handler& handler) {
    const std::size_t bytes =
        experimental::default_sorters::joint_sorter<>::memory_required<int>(sycl::memory_scope::work_group, count);
    const sycl::local_accessor<std::byte> scratch(bytes, handler);
    handler.parallel_for(one_group, [=](sycl::nd_item<1> item) {
      experimental::joint_sort(experimental::group_with_scratchpad(item.get_group(), sycl::span(&scratch[0], bytes)),
                               keys, keys + count);
    });
  });
  queue.wait();
  std::printf("%d %d %d %d\n", *total, sums[count / 2], std::is_sorted(keys, keys + count) ? 1 : 0, keys[count / 3]);
}
