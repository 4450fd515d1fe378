// Correct programs that do what a layer between program and driver can easily get wrong. Each prints its results.
// Usage: harmless VARIANT. The status is 77 where the driver lacks the feature.
#include <array>
#include <atomic>
#include <chrono>
#include <fstream>
#include <map>
#include <numeric>
#include <thread>
#include <utility>

#include "example.hpp"

#include <CL/cl_ext.h>

namespace {

constexpr std::size_t items = 256;
constexpr std::size_t bytes = items * sizeof(cl_int);
constexpr int unsupported = 77;
constexpr const char* source = R"(
kernel void next(global int* out, global const int* in) { out[get_global_id(0)] = in ? in[get_global_id(0)] + 1 : 5; })";

void require(bool available) {
  if (!available) std::_Exit(unsupported);
}

struct Program : Setup {
  Program() : Setup(source) {}

  cl_mem counting() const {
    std::array<cl_int, items> values{};
    std::iota(values.begin(), values.end(), 0);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  }

  void build(const char* text, const char* options) {
    program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    require(clBuildProgram(program, 1, &device, options, nullptr, nullptr) == CL_SUCCESS);
  }

  void run(cl_kernel chosen, std::size_t range = items) const {
    std::printf("launch %d\n", clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &range, nullptr, 0, nullptr, nullptr));
  }

  void show(cl_mem shown) const {
    std::array<cl_uint, items> values{};
    const cl_int code = clEnqueueReadBuffer(queue, shown, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);
    const auto mix = [](cl_uint sum, cl_uint value) { return sum * 31 + value; };
    std::printf("read %d: %u, %u\n", code, values[1], std::accumulate(values.begin(), values.end(), 0U, mix));
  }

  cl_mem image_over(cl_mem memory) const {
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, items / 4};
    shape.buffer = memory;
    cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr);
    require(image != nullptr);
    return image;
  }

  void show_image(cl_mem image) {
    build(
        "kernel void copy(global int4* out, read_only image1d_buffer_t in) { int i = get_global_id(0); out[i] = "
        "read_imagei(in, i); }",
        "");
    cl_kernel copy = kernel("copy");
    set_arguments(copy, out, image);
    run(copy, items / 4);
  }

  template <class Function>
  Function extension(const char* name) const {
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
    void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
    require(function != nullptr);
    return reinterpret_cast<Function>(function);
  }

  cl_kernel next = kernel("next");
  cl_mem out = counting();
  bool reads_result = true;
};

constexpr const char* with_header =
    "#include \"value.h\"\nkernel void add(global int* p) { p[p[get_global_id(0)]] += VALUE; }";

void write_header(int value) { std::ofstream("value.h") << "#define VALUE " << value << "\n"; }

void run_add(Program& p) {
  cl_kernel add = p.kernel("add");
  set_arguments(add, p.out);
  p.run(add);
}

void regenerated_header(Program& p) {
  write_header(1);
  p.build(with_header, "-I .");
  write_header(2);
  run_add(p);
}

void header_changed_in_callback(Program& p) {
  static std::atomic<bool> built{false};
  write_header(1);
  const char* text = with_header;
  p.program = clCreateProgramWithSource(p.context, 1, &text, nullptr, nullptr);
  const auto on_built = [](cl_program, void*) {
    write_header(2);
    built = true;
  };
  require(!is_behind_wine && clBuildProgram(p.program, 1, &p.device, "-I .", on_built, nullptr) == CL_SUCCESS);
  while (!built) std::this_thread::yield();
  run_add(p);
}

void parent_released_first(Program& p) {
  cl_mem whole = p.counting();
  const cl_buffer_region start{0, bytes / 2};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
  clReleaseMemObject(whole);
  clReleaseMemObject(part);
}

void moved_to_host(Program& p) {
  std::printf("%d\n", clEnqueueMigrateMemObjects(p.queue, 1, &p.out, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr));
}

/// A build is refused while the program has a kernel, and goes through once that is released.
void rebuilt(Program& p) {
  p.build("kernel void add(global int* p) { p[p[9]] += VALUE; }", "-DVALUE=1");
  cl_kernel first = p.kernel("add");
  for (const char* options : {"-DVALUE=2", "-DVALUE=3"}) {
    std::printf("build %d\n", clBuildProgram(p.program, 1, &p.device, options, nullptr, nullptr));
    cl_kernel add = p.kernel("add");
    set_arguments(add, p.out);
    p.run(add, 1);
    clFinish(p.queue);
    p.show(p.out);  // Rusticl lets go of the kernel only some time after the launch has ended.
    clReleaseKernel(add);
    if (first != nullptr) clReleaseKernel(std::exchange(first, nullptr));
  }
}

void parent_regained(Program& p) {
  cl_mem whole = p.counting();
  const cl_buffer_region start{0, bytes / 2};
  cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
  clReleaseMemObject(whole);
  clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), static_cast<void*>(&whole), nullptr);
  clRetainMemObject(whole);
  p.show(whole);
}

void image_too_wide(Program& p) {
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, items / 4 + 1};
  shape.buffer = p.counting();
  std::puts(clCreateImage(p.context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr) != nullptr ? "made"
                                                                                                     : "refused");
}

void tuner(Program& p) {
  const std::size_t range = 1 << 15;
  cl_mem wide = p.buffer(range * sizeof(cl_int));
  set_arguments(p.next, wide, cl_mem{});
  for (const std::size_t group : {std::size_t{1}, std::size_t{16}, range / 2, range}) {
    const cl_int code = clEnqueueNDRangeKernel(p.queue, p.next, 1, nullptr, &range, &group, 0, nullptr, nullptr);
    std::printf("groups of %zu: %s\n", group, code == CL_SUCCESS ? "taken" : "refused");
  }
  p.show(wide);
}

bool huge_group_is_refused(const Program& p) {
  set_arguments(p.next, p.out, cl_mem{});
  const std::size_t group = 1 << 15;
  return clEnqueueNDRangeKernel(p.queue, p.next, 1, nullptr, &group, &group, 0, nullptr, nullptr) != CL_SUCCESS;
}

void fallback_kernel(Program& p) {
  p.build("kernel void plain(global int* out) { out[get_global_id(0)] = 5; }", "");
  cl_kernel plain = p.kernel("plain");
  set_arguments(plain, p.out);
  if (huge_group_is_refused(p)) p.run(plain);
}

void fallback_to_host(Program& p) {
  if (huge_group_is_refused(p)) std::puts("computed on the host");
  p.reads_result = false;
}

void fallback_by_write(Program& p) {
  const std::vector<cl_int> fives(items, 5);
  if (huge_group_is_refused(p))
    clEnqueueWriteBuffer(p.queue, p.out, CL_TRUE, 0, bytes, fives.data(), 0, nullptr, nullptr);
}

/// As OpenCV does, it waits for the queue and maps the result for reading and writing.
void map_after_refusal(Program& p, bool computes) {
  huge_group_is_refused(p);
  clFinish(p.queue);
  auto* view = static_cast<cl_int*>(
      clEnqueueMapBuffer(p.queue, p.out, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr));
  if (computes) std::fill_n(view, items, 5);
  clEnqueueUnmapMemObject(p.queue, p.out, view, 0, nullptr, nullptr);
}

void freed_by_own_function(Program& p) {
  require(p.has_shared_memory());
  void* block = clSVMAlloc(p.context, CL_MEM_READ_WRITE, bytes, 0);
  set_argument(p.next, 1, cl_mem{});
  clSetKernelArgSVMPointer(p.next, 0, block);
  p.run(p.next);
  const auto free_block = [](cl_command_queue, cl_uint, void** blocks, void* context) {
    clSVMFree(static_cast<cl_context>(context), blocks[0]);
  };
  clEnqueueSVMFree(p.queue, 1, &block, free_block, p.context, 0, nullptr, nullptr);
}

void number_like_a_handle(Program& p) {
  p.build("kernel void test(global int* out, const ulong n) { out[get_global_id(0)] = n != 0; }", "");
  cl_kernel test = p.kernel("test");
  cl_mem gone = p.counting();
  clReleaseMemObject(gone);
  set_arguments(test, p.out, cl_ulong{reinterpret_cast<std::uintptr_t>(gone)});
  p.run(test);
}

/// One wait of about six seconds, for launches that are each short.
void long_queue(Program& p) {
  p.build(
      "kernel void add(global uint* p) { uint x = p[0]; for (int i = 0; i < 1 << 24; ++i) x = x * x + 1; p[0] = x; }",
      "");
  cl_kernel add = p.kernel("add");
  set_arguments(add, p.buffer(bytes));
  const std::size_t one = 1;
  const auto seconds_for = [&](int launches) {
    const auto began = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i)
      clEnqueueNDRangeKernel(p.queue, add, 1, nullptr, &one, &one, 0, nullptr, nullptr);
    clFinish(p.queue);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  };
  seconds_for(1);
  seconds_for(static_cast<int>(60 / seconds_for(10)));
}

void program_variables(Program& p) {
  p.build(R"(global int total = 3;
kernel void add(global int* p) { total += p[p[7]]; }
kernel void skipped(global int* p) { total *= 2; }
kernel void get(global int* p) { p[p[1]] = total; })",
          "-cl-std=CL2.0");
  for (const char* name : {"add", "skipped", "add", "get"}) {
    cl_kernel kernel = p.kernel(name);
    set_arguments(kernel, p.out);
    p.run(kernel, 1);
  }
}

void require_native_kernels(const Program& p) {
  cl_device_exec_capabilities capabilities = 0;
  clGetDeviceInfo(p.device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof capabilities, &capabilities, nullptr);
  require((capabilities & CL_EXEC_NATIVE_KERNEL) != 0);
}

void native_kernel(Program& p) {
  require_native_kernels(p);
  const auto add_one = [](void* arguments) {
    for (std::size_t i = 0; i < items; ++i) ++(*static_cast<cl_int**>(arguments))[i];
  };
  cl_mem argument = p.out;
  const void* place = static_cast<void*>(&argument);
  clEnqueueNativeKernel(p.queue, add_one, static_cast<void*>(&argument), sizeof(cl_mem), 1, &p.out, &place, 0, nullptr,
                        nullptr);
}

void image_over_mapped(Program& p) {
  cl_mem pixels = p.counting();
  auto* view = static_cast<cl_int*>(
      clEnqueueMapBuffer(p.queue, pixels, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr));
  cl_uint maps = 0;
  clGetMemObjectInfo(pixels, CL_MEM_MAP_COUNT, sizeof maps, &maps, nullptr);
  std::printf("maps %u\n", maps);
  cl_mem image = p.image_over(pixels);
  std::iota(view, view + items, 1000);
  clEnqueueUnmapMemObject(p.queue, pixels, view, 0, nullptr, nullptr);
  p.show_image(image);
}

void image_behind_event(Program& p) {
  static std::array<cl_int, items> values;
  std::iota(values.begin(), values.end(), 500);
  cl_mem pixels = p.counting();
  cl_event gate = clCreateUserEvent(p.context, nullptr);
  clEnqueueWriteBuffer(p.queue, pixels, CL_FALSE, 0, bytes, values.data(), 1, &gate, nullptr);
  cl_mem image = p.image_over(pixels);
  clSetUserEventStatus(gate, CL_COMPLETE);
  p.show_image(image);
}

void recorded_copy(Program& p) {
  // The extension is provisional, and these are the parameters of the version that PoCL 3 to 5 have.
  using Create = void* (*)(cl_uint, const cl_command_queue*, const void*, cl_int*);
  using Sizes = const std::size_t*;
  using Copy = cl_int (*)(void*, void*, cl_mem, cl_mem, Sizes, Sizes, Sizes, std::size_t, std::size_t, std::size_t,
                          std::size_t, cl_uint, void*, void*, void*);
  void* commands = p.extension<Create>("clCreateCommandBufferKHR")(1, &p.queue, nullptr, nullptr);
  require(commands != nullptr);
  const std::array<std::size_t, 3> from{8, 1, 0};
  const std::array<std::size_t, 3> to{0, 0, 0};
  const std::array<std::size_t, 3> region{16, 4, 1};
  p.extension<Copy>("clCommandCopyBufferRectKHR")(commands, nullptr, p.counting(), p.out, from.data(), to.data(),
                                                  region.data(), 64, 0, 64, 0, 0, nullptr, nullptr, nullptr);
  p.extension<cl_int (*)(void*)>("clFinalizeCommandBufferKHR")(commands);
  p.extension<cl_int (*)(cl_uint, void*, void*, cl_uint, void*, void*)>("clEnqueueCommandBufferKHR")(
      0, nullptr, commands, 0, nullptr, nullptr);
  clFinish(p.queue);
}

void handled_refusal(Program& p) {
  set_arguments(p.next, p.out, p.buffer(0));
  p.run(p.next);
}

void threads_in_turn(Program& p) {
  for (int round = 0; round < 3; ++round) {
    set_arguments(p.next, p.out, p.out);
    std::thread([&] { set_argument(p.next, 1, p.counting()); }).join();
    p.run(p.next);
  }
}

void pointer_then_buffer(Program& p) {
  require(p.has_shared_memory());
  set_arguments(p.next, p.out, p.out);
  clSetKernelArgSVMPointer(p.next, 0, clSVMAlloc(p.context, CL_MEM_READ_WRITE, bytes, 0));
  p.run(p.next);
  clFinish(p.queue);
  set_arguments(p.next, p.out);
  p.run(p.next);
}

void failed_build(Program& p) {
  const char* broken = "kernel void k(global int* p) { *p = undeclared; }";
  cl_program program = clCreateProgramWithSource(p.context, 1, &broken, nullptr, nullptr);
  std::puts(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS ? "built"
                                                                                    : "computing on the host");
}

void optional_kernel(Program& p) {
  const char* broken = "kernel void k(global int* p) { *p = undeclared; }";
  cl_program program = clCreateProgramWithSource(p.context, 1, &broken, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel chosen = clCreateKernel(program, "k", nullptr);
  if (chosen == nullptr) chosen = p.next;
  set_arguments(chosen, p.out, p.counting());
  p.run(chosen);
}

/// Starts a write that needs the returned memory until it has ended.
void* start_write(const Program& p, cl_mem buffer) {
  void* const zeros = std::calloc(1, bytes);
  clEnqueueWriteBuffer(p.queue, buffer, CL_FALSE, 0, bytes, zeros, 0, nullptr, nullptr);
  return zeros;
}

void freed_by_destructor(Program& p) {
  require(!is_behind_wine);
  cl_mem staging = p.buffer(bytes);
  clSetMemObjectDestructorCallback(
      staging, [](cl_mem /*buffer*/, void* memory) { std::free(memory); }, start_write(p, staging));
  clEnqueueCopyBuffer(p.queue, staging, p.out, 0, 0, bytes, 0, nullptr, nullptr);
  clReleaseMemObject(staging);
  clFlush(p.queue);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

void freed_by_native_kernel(Program& p) {
  require_native_kernels(p);
  void* memory = start_write(p, p.out);
  const auto free_memory = [](void* arguments) { std::free(*static_cast<void**>(arguments)); };
  clEnqueueNativeKernel(p.queue, free_memory, static_cast<void*>(&memory), sizeof memory, 0, nullptr, nullptr, 0,
                        nullptr, nullptr);
}

void freed_once_next_runs(Program& p) {
  p.build(
      "kernel void slow(global uint* p) { for (int i = 0; i < 60000; ++i) p[get_global_id(0)] += p[get_global_id(0)] / "
      "3 + i; }",
      "");
  cl_kernel slow = p.kernel("slow");
  set_arguments(slow, p.out);
  void* const memory = start_write(p, p.out);
  cl_event next = nullptr;
  clEnqueueNDRangeKernel(p.queue, slow, 1, nullptr, &items, nullptr, 0, nullptr, &next);
  clFlush(p.queue);
  for (cl_int status = CL_QUEUED; status > CL_RUNNING;)
    clGetEventInfo(next, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  std::free(memory);
}

void memory_flags(Program& p) {
  const auto print = [](cl_mem memory) {
    cl_mem_flags flags = 0;
    if (memory != nullptr) clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
    std::printf("%u ", static_cast<unsigned>(flags));
  };
  std::array<char, bytes> content{};
  const cl_buffer_region half{0, bytes / 2};
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  for (const cl_mem_flags flags :
       {0, CL_MEM_READ_ONLY, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_HOST_NO_ACCESS}) {
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 4};
    shape.buffer =
        clCreateBuffer(p.context, flags, bytes, flags == CL_MEM_COPY_HOST_PTR ? content.data() : nullptr, nullptr);
    print(shape.buffer);
    print(clCreateSubBuffer(shape.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr));
    print(clCreateImage(p.context, 0, &format, &shape, nullptr, nullptr));
  }
}

/// More than the simulated device holds, which places a buffer only when it is used.
void oversubscribed(Program& p) {
  for (int i = 0; i < 8; ++i) p.buffer(200 << 20);
}

void many_buffers(Program& p) {
  std::vector<cl_mem> buffers(3000);
  for (cl_mem& buffer : buffers) buffer = p.counting();
  for (cl_mem buffer : buffers) {
    set_arguments(p.next, buffer, buffers.front());
    clEnqueueNDRangeKernel(p.queue, p.next, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  }
  p.show(buffers.back());
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Program&)> variants{
      {"regenerated-header", regenerated_header},
      {"header-changed-in-callback", header_changed_in_callback},
      {"tuner", tuner},
      {"freed-by-own-function", freed_by_own_function},
      {"number-like-a-handle", number_like_a_handle},
      {"fallback-kernel", fallback_kernel},
      {"fallback-to-host", fallback_to_host},
      {"fallback-by-write", fallback_by_write},
      {"fallback-by-map", [](Program& p) { map_after_refusal(p, true); }},
      {"no-fallback-by-map", [](Program& p) { map_after_refusal(p, false); }},
      {"no-fallback", [](Program& p) { huge_group_is_refused(p); }},
      {"rebuilt", rebuilt},
      {"parent-regained", parent_regained},
      {"image-too-wide", image_too_wide},
      {"parent-released-first", parent_released_first},
      {"moved-to-host", moved_to_host},
      {"long-queue", long_queue},
      {"program-variables", program_variables},
      {"native-kernel", native_kernel},
      {"image-over-mapped", image_over_mapped},
      {"image-behind-event", image_behind_event},
      {"recorded-copy", recorded_copy},
      {"handled-refusal", handled_refusal},
      {"threads-in-turn", threads_in_turn},
      {"pointer-then-buffer", pointer_then_buffer},
      {"failed-build", failed_build},
      {"optional-kernel", optional_kernel},
      {"freed-by-destructor", freed_by_destructor},
      {"freed-once-next-runs", freed_once_next_runs},
      {"freed-by-native-kernel", freed_by_native_kernel},
      {"memory-flags", memory_flags},
      {"oversubscribed", oversubscribed},
      {"many-buffers", many_buffers}};
  Program program;
  variants.at(variant(argc, argv))(program);
  if (program.reads_result) program.show(program.out);
}
