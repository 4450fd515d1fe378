// SYCL programs with one planted fault each. Usage: faults BAD [NAME]... With BAD 0, each is its own correct twin.
// A comment with a program's name and a cause marks the line that its finding must give.
#include <cstdio>
#include <map>
#include <numeric>
#include <sycl/sycl.hpp>

namespace {

constexpr int count = 64;
constexpr int group = 16;
constexpr sycl::specialization_id<int> shift(0);

struct Span {
  int* data;
  int size;
};
struct Node {
  const Node* next;
  int* values;
};

struct Run {
  sycl::queue queue{sycl::property::queue::in_order()};
  int bad = 0;

  template <class Value = int>
  Value* shared(int size = count) {
    Value* block = sycl::malloc_shared<Value>(size, queue);
    std::iota(block, block + size, Value{1});
    return block;
  }

  template <class Value>
  void show(const Value* block) {
    queue.wait();
    std::printf("%.9g\n", std::inner_product(block, block + count, block + 0, 0.0));
  }

  template <class Body>
  void on_buffer(const Body& body) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1);
    {
      sycl::buffer<int> buffer(values.begin(), values.end());
      buffer.set_final_data(values.data());
      queue.submit([&](sycl::handler& handler) { body(handler, sycl::accessor(buffer, handler)); });
    }
    show(values.data());
  }
};

void buffer_write(Run& run) {
  run.on_buffer([bad = run.bad](sycl::handler& handler, auto out) {
    handler.parallel_for<class BufferWrite>(count, [=](sycl::id<1> i) {
      out[i + bad] = 7;  // buffer_write kernel-out-of-bounds
    });
  });
}

void usm_read(Run& run) {
  const int* in = run.shared();
  int* out = run.shared();
  run.queue.parallel_for(count, [=, bad = run.bad](sycl::id<1> i) {
    const int value = in[static_cast<int>(i) - bad];  // usm_read kernel-out-of-bounds
    out[i] = 2 * value;
  });
  run.show(out);
}

void pointer_in_struct(Run& run) {
  const Span span{run.shared(), count + run.bad};
  run.queue.parallel_for(2 * count, [=](sycl::id<1> i) {
    if (static_cast<int>(i) < span.size) span.data[i] = 3;  // pointer_in_struct kernel-out-of-bounds
  });
  run.show(span.data);
}

void linked_blocks(Run& run) {
  Node* first = sycl::malloc_shared<Node>(1, run.queue);
  Node* second = sycl::malloc_shared<Node>(1, run.queue);
  *first = {second, run.shared()};
  *second = {nullptr, run.shared()};
  run.queue.parallel_for(count, [=, bad = run.bad](sycl::id<1> i) {
    for (const Node* node = first; node != nullptr; node = node->next)
      node->values[i + bad] = 5;  // linked_blocks kernel-out-of-bounds
  });
  run.show(second->values);
}

void local_overrun(Run& run) {
  run.on_buffer([bad = run.bad](sycl::handler& handler, auto data) {
    const sycl::local_accessor<int> tile(group, handler);
    handler.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = data[item.get_global_id()];
      sycl::group_barrier(item.get_group());
      const int mirrored = tile[group - 1 + bad - item.get_local_id(0)];  // local_overrun kernel-out-of-bounds
      data[item.get_global_id()] = mirrored;
    });
  });
}

void private_overrun(Run& run) {
  int* data = run.shared();
  run.queue.parallel_for(count, [=, bad = run.bad](sycl::id<1> i) {
    int window[4] = {data[i], 2, 3, 4};
    window[data[i] % 4 + bad] = 9;  // private_overrun kernel-out-of-bounds
    data[i] = window[i % 4];
  });
  run.show(data);
}

void missing_barrier(Run& run) {
  run.on_buffer([bad = run.bad](sycl::handler& handler, auto data) {
    const sycl::local_accessor<int> tile(group, handler);
    handler.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> item) {
      const int own = static_cast<int>(item.get_local_id(0));
      tile[own] = data[item.get_global_id()];  // missing_barrier kernel-data-race
      if (bad == 0) sycl::group_barrier(item.get_group());
      data[item.get_global_id()] = tile[own ^ 1];
    });
  });
}

void histogram(Run& run) {
  const int* keys = run.shared();
  int* bins = run.shared();
  run.queue.parallel_for(count, [=, bad = run.bad](sycl::id<1> i) {
    using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
    if (bad == 0) Counter(bins[keys[i] % 8]) += 1;
    if (bad != 0) bins[keys[i] % 8] += 1;  // histogram kernel-data-race
  });
  run.show(bins);
}

void divergent_barrier(Run& run) {
  int* data = run.shared();
  run.queue.parallel_for(sycl::nd_range<1>(count, group), [=, limit = count - 4 * run.bad](sycl::nd_item<1> item) {
    if (static_cast<int>(item.get_global_id(0)) >= limit) return;
    data[item.get_global_id(0)] += 1;
    sycl::group_barrier(item.get_group());  // divergent_barrier kernel-barrier-divergence
    data[item.get_global_id(0)] *= 3;
  });
  run.show(data);
}

void unwritten_usm(Run& run) {
  int* partial = sycl::malloc_device<int>(count, run.queue);
  int* out = run.shared();
  run.queue.parallel_for(count - run.bad, [=](sycl::id<1> i) { partial[i] = static_cast<int>(i); });
  run.queue.parallel_for(count, [=](sycl::id<1> i) {
    out[i] += partial[i] & 63;  // unwritten_usm kernel-uninitialised-read
  });
  run.show(out);
}

void root_of_negative(Run& run) {
  float* data = run.shared<float>();
  run.queue.parallel_for(count, [=, least = 1.0F + static_cast<float>(run.bad)](sycl::id<1> i) {
    data[i] = sycl::sqrt(data[i] - least);  // root_of_negative kernel-invalid-arithmetic
  });
  run.show(data);
}

void specialised(Run& run) {
  int* data = run.shared();
  run.queue.submit([&](sycl::handler& handler) {
    handler.set_specialization_constant<shift>(8 + run.bad);
    handler.parallel_for(count - 8, [=](sycl::id<1> i, sycl::kernel_handler kernel) {
      data[i + kernel.get_specialization_constant<shift>()] = 0;  // specialised kernel-out-of-bounds
    });
  });
  run.show(data);
}

void sub_groups(Run& run) {
  const int* in = run.shared();
  int* out = run.shared();
  run.queue.parallel_for(sycl::nd_range<1>(count, group), [=, bad = run.bad](sycl::nd_item<1> item) {
    const std::size_t i = item.get_global_id(0);
    const int sum = sycl::reduce_over_group(item.get_sub_group(), in[i], sycl::plus<>());
    const int neighbour = sycl::permute_group_by_xor(item.get_sub_group(), in[i], 1);
    if (i == 3) sycl::ext::oneapi::experimental::printf("%d \"%s\"\n", neighbour, "next");
    out[i + bad] = sum + neighbour;  // sub_groups kernel-out-of-bounds
  });
  run.show(out);
}

void image_rows(Run& run) {
  std::vector<int> values(count, 1);
  {
    sycl::buffer<int, 2> buffer(sycl::range<2>(4, 16));
    buffer.set_final_data(values.data());
    run.queue.submit([&](sycl::handler& handler) {
      const sycl::accessor out(buffer, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(sycl::range<2>(4, 16), [=, bad = run.bad](sycl::item<2> item) {
        const sycl::int2 place(static_cast<int>(item[0]), static_cast<int>(item[1]));
        out[item[0] + bad][item[1]] = place.x() * 3 + place.y();  // image_rows kernel-out-of-bounds
      });
    });
  }
  run.show(values.data());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Run&)> programs{{"buffer_write", buffer_write},
                                                       {"usm_read", usm_read},
                                                       {"pointer_in_struct", pointer_in_struct},
                                                       {"linked_blocks", linked_blocks},
                                                       {"local_overrun", local_overrun},
                                                       {"private_overrun", private_overrun},
                                                       {"missing_barrier", missing_barrier},
                                                       {"histogram", histogram},
                                                       {"divergent_barrier", divergent_barrier},
                                                       {"unwritten_usm", unwritten_usm},
                                                       {"root_of_negative", root_of_negative},
                                                       {"specialised", specialised},
                                                       {"sub_groups", sub_groups},
                                                       {"image_rows", image_rows}};
  Run run{.bad = argc > 1 && argv[1][0] == '1' ? 1 : 0};
  for (const auto& [name, program] : programs) {
    if (argc < 3 || std::find(argv + 2, argv + argc, name) != argv + argc) program(run);
  }
}
