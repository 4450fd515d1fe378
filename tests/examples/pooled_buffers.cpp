// Uses buffers that are larger than their data, as pools give them out. Each argument is a step, with a number of
// bytes: fill=N and write=N define the first N, by a kernel and from the host; peek=N reads the byte at N through an
// index from memory, and add=N the first N; copy=N goes on with a copy of the first N; grow=N writes and adds one more,
// N times.
#include "example.hpp"

namespace {

constexpr std::size_t bytes = 1 << 20;

constexpr const char* source = R"(
kernel void fill(global uchar* data, int n) {
  if (get_global_id(0) < n) data[get_global_id(0)] = 1;
}
kernel void peek(global const uchar* data, global int* at) { *at = data[*at] + 1; }
kernel void add(global const uchar* data, int n, global int* sum) {
  if (get_global_id(0) < n && data[get_global_id(0)] == 2) atomic_inc(sum);
})";

struct Program : Setup {
  Program() : Setup(source) {}

  template <class... Values>
  void run(const std::string& name, std::size_t items, const Values&... values) {
    cl_kernel chosen = kernel(name.c_str());
    set_arguments(chosen, data, values...);
    clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
    clReleaseKernel(chosen);
  }
  cl_mem holding(cl_int value) const {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, nullptr);
  }
  void write(std::size_t count) const {
    const std::string ones(count, '\1');
    clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, count, ones.data(), 0, nullptr, nullptr);
  }
  void take_step(const std::string& name, cl_int count) {
    const auto size = static_cast<std::size_t>(count);
    if (name == "fill") run(name, bytes, count);
    if (name == "write") write(size);
    if (name == "peek") run(name, 1, holding(count));
    if (name == "add") run(name, bytes, count, sum);
    for (std::size_t round = 1; name == "grow" && round <= size; ++round) {
      write(64 + 8 * round);
      run("add", 64, cl_int{64}, sum);
    }
    if (name != "copy") return;
    cl_mem other = buffer(bytes);
    clEnqueueCopyBuffer(queue, data, other, 0, 0, size, 0, nullptr, nullptr);
    data = other;
  }

  cl_mem data = buffer(bytes);
  cl_mem sum = holding(0);
};

}  // namespace

int main(int argc, char** argv) {
  Program program;
  for (const std::string& step : std::vector<std::string>(argv + 1, argv + argc))
    program.take_step(step.substr(0, step.find('=')), std::stoi(step.substr(step.find('=') + 1)));
  return clFinish(program.queue) == CL_SUCCESS ? 0 : 1;
}
