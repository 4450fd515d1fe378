// A correct program whose kernels work as those of libraries for sums, scans and sorts do. Usage: libraries [NAME]
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <sycl/sycl.hpp>

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;
using Item = sycl::nd_item<1>;
constexpr int count = 256;
constexpr int width = 64;

struct Run {
  sycl::queue queue{sycl::property::queue::in_order()};
  int* in = sycl::malloc_shared<int>(count, queue);
  int* out = sycl::malloc_shared<int>(count, queue);

  /// Each work-group gets `width` integers of local memory.
  template <class Kernel>
  void launch(Kernel kernel) {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<int> tile(width, handler);
      handler.parallel_for(sycl::nd_range<1>(count, width),
                           [=, from = in, to = out](Item item)
                               [[sycl::reqd_sub_group_size(16)]] { kernel(item, from, to, &tile[0]); });
    });
  }
};

void tree_sum(Run& run) {
  run.launch([](Item item, const int* in, int* out, int* tile) {
    const auto own = item.get_local_id(0);
    tile[own] = in[item.get_global_id(0)];
    for (unsigned step = 1; step < width; step *= 2) {
      sycl::group_barrier(item.get_group());
      if (own % (2 * step) == 0) tile[own] += tile[own + step];
    }
    if (own == 0) out[item.get_group(0)] = tile[0];
  });
}

void scan_by_shifts(Run& run) {
  run.launch([](Item item, const int* in, int* out, int* tile) {
    const auto lanes = item.get_sub_group();
    int sum = in[item.get_global_id(0)];
    for (unsigned step = 1; step < 16; step *= 2) {
      const int before = sycl::shift_group_right(lanes, sum, step);
      if (lanes.get_local_linear_id() >= step) sum += before;
    }
    if (lanes.get_local_linear_id() == 15) tile[lanes.get_group_linear_id()] = sum;
    sycl::group_barrier(item.get_group());
    for (unsigned other = 0; other < lanes.get_group_linear_id(); ++other) sum += tile[other];
    out[item.get_global_id(0)] = sum;
  });
}

void split_by_ballots(Run& run) {
  run.launch([](Item item, const int* in, int* out, int*) {
    const auto lanes = item.get_sub_group();
    const unsigned lane = lanes.get_local_linear_id();
    const int key = in[item.get_global_id(0)];
    unsigned odd = 0;
    oneapi::group_ballot(lanes, key % 2 != 0).extract_bits(odd);
    const unsigned before = sycl::popcount(odd & ((1U << lane) - 1));
    out[item.get_global_id(0) - lane + (key % 2 != 0 ? before : sycl::popcount(odd) + lane - before)] = key;
  });
}

void merge_by_ranks(Run& run) {
  run.launch([](Item item, const int* in, int* out, int* tile) {
    const int own = static_cast<int>(item.get_local_id(0));
    int key = in[item.get_global_id(0)];
    int place = own;
    for (int length = 1; length < width; length *= 2) {
      tile[place] = key;
      sycl::group_barrier(item.get_group());
      key = tile[own];
      const int* const other = tile + ((own / length) ^ 1) * length;
      const int* const rank = own / length % 2 == 0 ? std::lower_bound(other, other + length, key)
                                                    : std::upper_bound(other, other + length, key);
      place = own / (2 * length) * 2 * length + own % length + static_cast<int>(rank - other);
      sycl::group_barrier(item.get_group());
    }
    out[item.get_group(0) * width + place] = key;
  });
}

void sort_over_group(Run& run) {
  run.queue.submit([&](sycl::handler& handler) {
    using Sorter = experimental::radix_sorters::group_sorter<int>;
    const std::size_t bytes = Sorter::memory_required(sycl::memory_scope::work_group, width);
    const sycl::local_accessor<std::byte> scratch(bytes, handler);
    handler.parallel_for(sycl::nd_range<1>(count, width), [=, in = run.in, out = run.out](Item item) {
      const auto at = item.get_global_id(0);
      out[at] = experimental::sort_over_group(item.get_group(), in[at], Sorter(sycl::span(&scratch[0], bytes)));
    });
  });
}

void blocks(Run& run) {
  run.launch([](Item item, const int* in, int* out, int*) {
    const auto lanes = item.get_sub_group();
    const auto first = item.get_global_id(0) - lanes.get_local_linear_id();
    constexpr experimental::properties striped{experimental::data_placement_striped, experimental::contiguous_memory,
                                               experimental::full_group};
    if (first % 64 != 0) return;
    sycl::vec<int, 4> values;
    experimental::group_load(lanes, in + first, values, striped);
    experimental::group_store(lanes, values * 2 + values.y(), out + first, striped);
  });
}

void structs_over_group(Run& run) {
  run.launch([](Item item, const int* in, int* out, int*) {
    struct Best {
      int key;
      short place;
    };
    const auto lanes = item.get_sub_group();
    Best best;
    best.key = in[item.get_global_id(0)];
    best.place = static_cast<short>(item.get_local_id(0));
    for (unsigned mask = 1; mask < 16; mask *= 2) {
      const Best other = sycl::permute_group_by_xor(lanes, best, mask);
      if (other.key > best.key) best = other;
    }
    out[item.get_global_id(0)] = sycl::group_broadcast(item.get_group(), best, 17).place;
  });
}

void clusters(Run& run) {
  run.launch([](Item item, const int* in, int* out, int*) {
    const auto four = experimental::get_fixed_size_group<4>(item.get_sub_group());
    const int key = in[item.get_global_id(0)];
    out[item.get_global_id(0)] = sycl::reduce_over_group(four, key, sycl::plus<>()) +
                                 sycl::inclusive_scan_over_group(four, key, sycl::maximum<>()) +
                                 sycl::group_broadcast(four, key, 2) + sycl::any_of_group(four, key > 400);
  });
}

void fragments(Run& run) {
  run.launch([](Item item, const int* in, int* out, int*) {
    const int key = in[item.get_global_id(0)];
    const auto part = experimental::get_ballot_group(item.get_sub_group(), key % 3 == 0);
    out[item.get_global_id(0)] = sycl::reduce_over_group(part, key, sycl::plus<>()) + part.get_local_linear_id() +
                                 100 * part.get_local_linear_range() + 1000 * part.leader() +
                                 sycl::group_broadcast(part, key);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Run&)> all{{"tree_sum", tree_sum},
                                                  {"scan_by_shifts", scan_by_shifts},
                                                  {"split_by_ballots", split_by_ballots},
                                                  {"merge_by_ranks", merge_by_ranks},
                                                  {"sort_over_group", sort_over_group},
                                                  {"blocks", blocks},
                                                  {"structs_over_group", structs_over_group},
                                                  {"clusters", clusters},
                                                  {"fragments", fragments}};
  Run run;
  for (const auto& [name, work] : all) {
    if (argc > 1 && name != argv[1]) continue;
    for (int i = 0; i < count; ++i) run.in[i] = i * 7919 % 1009 - 500, run.out[i] = 0;
    work(run);
    run.queue.wait();
    unsigned hash = 0;
    for (int i = 0; i < count; ++i) hash = hash * 31 + run.out[i];
    std::printf("%s %u\n", name.c_str(), hash);
    std::fflush(stdout);
  }
}
