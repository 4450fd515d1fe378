// Makes and releases a small buffer in each round, as libraries do in their calls. Usage: temporaries [ENDING].
#include <atomic>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include "example.hpp"

namespace {

constexpr const char* source = R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value + get_global_id(0); }
kernel void add(global const int* from, global int* sums) { sums[get_global_id(0)] += from[get_global_id(0)]; }
kernel void overrun(global int* out) { out[64 + get_global_id(0)] = 1; })";
constexpr std::size_t items = 64;
constexpr std::size_t bytes = items * sizeof(int);

struct Rounds : Setup {
  Rounds() : Setup(source) { fill(sums, 0); }

  void run(cl_kernel chosen) const {
    clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &items, &items, 0, nullptr, nullptr);
  }

  void fill(cl_mem out, int value) const {
    set_arguments(filler, out, value);
    run(filler);
  }

  void add(cl_mem from) const {
    set_arguments(adder, from, sums);
    run(adder);
  }

  /// Returns the last buffer, which it has released.
  cl_mem repeat(int rounds) const {
    cl_mem temporary = nullptr;
    for (int round = 0; round < rounds; ++round) {
      temporary = buffer(bytes);
      fill(temporary, round);
      add(temporary);
      clReleaseMemObject(temporary);
      if (round % 20 == 0) clFinish(queue);
    }
    return temporary;
  }

  void show() const {
    std::vector<int> values(items);
    clEnqueueReadBuffer(queue, sums, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);
    std::printf("%d %d\n", values.front(), values.back());
  }

  cl_kernel filler = kernel("fill");
  cl_kernel adder = kernel("add");
  cl_mem sums = buffer(bytes);
};

void ask_and_await(Rounds& cl, cl_mem /*released*/) {
  static std::atomic<bool> destroyed = false;
  cl_mem made = cl.buffer(bytes);
  cl_uint references = 0;
  clGetMemObjectInfo(made, CL_MEM_REFERENCE_COUNT, sizeof references, &references, nullptr);
  clSetMemObjectDestructorCallback(
      made, [](cl_mem, void*) { destroyed = true; }, nullptr);
  clReleaseMemObject(made);
  for (int waits = 0; waits < 1000 && !destroyed; ++waits) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::printf("%u %s\n", references, destroyed ? "destroyed" : "not destroyed");
}

void change_queue(Rounds& cl, cl_mem /*released*/) {
  cl_command_queue first = std::exchange(cl.queue, clCreateCommandQueue(cl.context, cl.device, 0, nullptr));
  clFinish(first);
  cl.repeat(100);
}

void overrun(Rounds& cl, cl_mem /*released*/) {
  cl_kernel kernel = cl.kernel("overrun");
  set_arguments(kernel, cl.buffer(bytes));
  cl.run(kernel);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Rounds&, cl_mem)> endings{
      {"", [](Rounds&, cl_mem) {}},
      {"ask-and-await", ask_and_await},
      {"change-queue", change_queue},
      {"overrun", overrun},
      {"read-unwritten", [](Rounds& cl, cl_mem) { cl.add(cl.buffer(bytes)); }},
      {"use-released", [](Rounds& cl, cl_mem released) { cl.buffer(bytes), cl.add(released); }},
      {"release-twice", [](Rounds& cl, cl_mem released) { clReleaseMemObject(released), cl.repeat(100); }}};
  Rounds cl;
  cl_mem released = cl.repeat(401);
  endings.at(variant(argc, argv))(cl, released);
  cl.show();
}
