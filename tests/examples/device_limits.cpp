// Correct programs that use up a device's time or memory. Usage: device_limits VARIANT [NUMBER]...
#include <array>
#include <atomic>
#include <map>
#include <numeric>
#include <thread>

#include "example.hpp"

namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr const char* source = R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void look_up(global const int* indexes, global const int* table, global int* out) {
  out[indexes[get_global_id(0)]] = table[indexes[get_global_id(0)]];
}
kernel void churn(global int* out, global const int* indexes, int rounds) {
  for (int i = 0; i < rounds; ++i) out[indexes[get_global_id(0)]] += i + get_group_id(0) + get_num_groups(0);
}
kernel void chase(global int* out, global const int* links) {
  int at = links[get_global_id(0) + 1], steps = 1;
  for (; at > 0; at = links[at]) ++steps;
  out[get_global_id(0) + at] += steps;
})";

using Numbers = std::vector<int>;

struct Program : Setup {
  Program() : Setup(source) {}

  cl_mem holding(Numbers values) const {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int), values.data(), nullptr);
  }

  void run(cl_kernel chosen, std::size_t items) const {
    const std::size_t group = 64;
    if (const cl_int code = clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &items, &group, 0, nullptr, nullptr))
      std::printf("launch %d\n", code);
  }

  void show(cl_mem shown, std::size_t count) const {
    Numbers values(count);
    const cl_int code =
        clEnqueueReadBuffer(queue, shown, CL_TRUE, 0, count * sizeof(int), values.data(), 0, nullptr, nullptr);
    const auto mix = [](unsigned sum, int value) { return sum * 31 + static_cast<unsigned>(value); };
    std::printf("read %d: %u\n", code, std::accumulate(values.begin(), values.end(), 0U, mix));
  }

  void fill(cl_mem buffer, int value) const {
    set_arguments(filler, buffer, value);
    run(filler, 64);
  }

  cl_kernel filler = kernel("fill");
};

/// The rounds of the loop, and the first and the last work-item's index, which should differ.
void churn(const Program& p, const Numbers& given) {
  constexpr std::size_t items = 65536;
  Numbers indexes(items);
  std::iota(indexes.begin(), indexes.end(), 0);
  if (given.size() > 1) indexes.back() = given[1];
  cl_mem out = p.holding(Numbers(items));
  cl_kernel kernel = p.kernel("churn");
  set_arguments(kernel, out, p.holding(indexes), given.at(0));
  p.run(kernel, items);
  p.show(out, items);
}

/// Launches that differ only in their data. The simulated device takes that many microseconds for each.
void chase(const Program& p, const Numbers& given) {
  Numbers links(65);
  std::iota(links.begin(), links.end(), -1);
  cl_mem out = p.holding(Numbers(64));
  cl_mem in = p.holding(links);
  cl_kernel kernel = p.kernel("chase");
  set_arguments(kernel, out, in);
  for (const int& time : given) {
    clEnqueueWriteBuffer(p.queue, in, CL_FALSE, 0, sizeof time, &time, 0, nullptr, nullptr);
    p.run(kernel, 64);
  }
  p.show(out, 64);
}

/// After a launch that needs large records, it takes that many MiB more.
void allocate_late(const Program& p, const Numbers& given) {
  cl_kernel kernel = p.kernel("look_up");
  cl_mem out = p.buffer(100 * mebibyte);
  set_arguments(kernel, p.holding(Numbers(64)), p.holding(Numbers(64)), out);
  p.run(kernel, 64);
  std::vector<cl_mem> more;
  for (int left = given.at(0); left > 0; left -= 100) more.push_back(p.buffer(std::min(left, 100) * mebibyte));
  for (cl_mem buffer : more) p.fill(buffer, 7);
  p.run(kernel, 64);
  p.show(more.back(), 64);
}

/// Eight buffers of that many MiB, of which three at a time are on the device. The last come first.
void work_through(const Program& p, const Numbers& given) {
  std::array<cl_mem, 8> buffers{};
  for (cl_mem& buffer : buffers) buffer = p.buffer(given.at(0) * mebibyte);
  const auto put_away = [&](cl_mem buffer) {
    clEnqueueMigrateMemObjects(p.queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr);
    clFinish(p.queue);
  };
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = buffers.size(); i-- > 0;) {
      round == 0 ? p.fill(buffers.at(i), static_cast<int>(i)) : p.show(buffers.at(i), 64);
      if (round == 1) p.fill(buffers.at(i), 0);
      if (i + 2 < buffers.size()) put_away(buffers.at(i + 2));
    }
    put_away(buffers[1]);
    put_away(buffers[0]);
  }
}

/// Their number and their size. The last one has an overrun, if there is a third number.
void small_buffers(const Program& p, const Numbers& given) {
  cl_mem last = nullptr;
  for (int i = 0; i < given.at(0); ++i) last = p.buffer(given.at(1));
  set_arguments(p.filler, last, 1);
  const std::size_t items = given[1] / sizeof(int) + given.size() - 2;
  clEnqueueNDRangeKernel(p.queue, p.filler, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  p.show(last, 1);
}

/// Whatever shows the size of a large buffer, with the calls that pass its end. With a number, a kernel does so too.
void large_buffer(const Program& p, const Numbers& given) {
  constexpr std::size_t size = 17 * mebibyte;
  Numbers values(size / sizeof(int), 3);
  cl_mem buffer = clCreateBuffer(p.context, CL_MEM_COPY_HOST_PTR, size, values.data(), nullptr);
  static std::atomic<bool> destroyed = false;
  clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void*) { destroyed = true; }, nullptr);
  for (const cl_mem_info name : {CL_MEM_SIZE, CL_MEM_FLAGS, CL_MEM_ASSOCIATED_MEMOBJECT}) {
    cl_ulong answer = 0;
    clGetMemObjectInfo(buffer, name, sizeof answer, &answer, nullptr);
    std::printf("%llu\n", static_cast<unsigned long long>(answer));
  }
  cl_mem other = p.holding(Numbers(64));
  for (const std::size_t offset : {size - 1020, size - 1024}) {
    const cl_buffer_region region{size - 1024 + 4096 * (offset % 1024), 1024};
    std::array<cl_int, 2> codes{};
    void* mapped =
        clEnqueueMapBuffer(p.queue, buffer, CL_TRUE, CL_MAP_READ, offset, 1024, 0, nullptr, nullptr, codes.data());
    if (mapped != nullptr) clEnqueueUnmapMemObject(p.queue, buffer, mapped, 0, nullptr, nullptr);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &codes[1]);
    if (part != nullptr) clReleaseMemObject(part);
    std::printf("%d %d", codes[0], codes[1]);
    std::printf(" %d",
                clEnqueueWriteBuffer(p.queue, buffer, CL_TRUE, offset, 1024, values.data(), 0, nullptr, nullptr));
    std::printf(" %d", clEnqueueFillBuffer(p.queue, buffer, values.data(), 4, offset, 1024, 0, nullptr, nullptr));
    std::printf(" %d\n", clEnqueueCopyBuffer(p.queue, buffer, other, offset + 768, 0, 256, 0, nullptr, nullptr));
  }
  set_arguments(p.filler, buffer, 5);
  p.run(p.filler, values.size() + 64 * given.size());
  p.show(buffer, 64);
  clFinish(p.queue);
  set_arguments(p.filler, other, 5);
  clReleaseMemObject(buffer);
  for (int waits = 0; waits < 1000 && !destroyed; ++waits) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::puts(destroyed ? "destroyed" : "not destroyed");
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Program&, const Numbers&)> variants{{"churn", churn},
                                                                                 {"chase", chase},
                                                                                 {"allocate-late", allocate_late},
                                                                                 {"work-through", work_through},
                                                                                 {"large-buffer", large_buffer},
                                                                                 {"small-buffers", small_buffers}};
  Numbers given;
  for (int i = 2; i < argc; ++i) given.push_back(std::stoi(argv[i]));
  variants.at(variant(argc, argv))(Program(), given);
}
