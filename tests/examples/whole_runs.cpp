// Programs for `record`. Each is correct unless its comment says otherwise, and prints a checksum of all that it reads.
#include <atomic>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <thread>

#include "example.hpp"

namespace {

constexpr const char* source = R"(
typedef struct { char flag; long offset; } Step;
kernel void add(global uint* out, global const uint* in, uint salt) {
  out[get_global_id(0)] = out[get_global_id(0)] * 3 + in[get_global_id(0)] + salt;
}
kernel void step_by(global uint* out, Step given, local uint* room) {
  room[get_local_id(0)] = given.flag;
  out[get_global_id(0)] += room[get_local_id(0)] + given.offset;
}
kernel void nothing(void) {}
)";
constexpr const char* image_source = R"(
kernel void paint(read_only image2d_t in, sampler_t how, global uint* out) {
  out[get_global_id(0)] = read_imageui(in, how, (int2)(get_global_id(0) % 16, get_global_id(0) / 16)).y;
})";
constexpr std::size_t count = 256;
constexpr std::size_t bytes = count * sizeof(cl_uint);
constexpr std::size_t group = 16;
constexpr std::size_t corner[] = {0, 0, 0};

class Run : public Setup {
 public:
  Run() : Setup(source, 0, "-DSECRET=hunter2") { std::iota(numbers.begin(), numbers.end(), 1U); }

  void take(const void* data, std::size_t size = bytes) {
    for (std::size_t i = 0; i < size; ++i) sum = sum * 31 + static_cast<const unsigned char*>(data)[i];
  }
  void read(cl_mem memory, std::size_t size = bytes) {
    std::vector<char> got(size);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, got.data(), 0, nullptr, nullptr);
    take(got.data(), size);
  }
  cl_mem filled(std::size_t rows = 1, cl_mem_flags flags = CL_MEM_COPY_HOST_PTR) {
    return clCreateBuffer(context, flags, rows * bytes, numbers.data(), nullptr);
  }
  static cl_mem part_of(cl_mem whole, std::size_t first, std::size_t rows) {
    const cl_buffer_region region{first * bytes, rows * bytes};
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  }
  static cl_event enqueue(cl_command_queue on, cl_kernel kernel, cl_event after = nullptr, std::size_t items = count) {
    cl_event event = nullptr;
    clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, &group, after != nullptr ? 1 : 0,
                           after != nullptr ? &after : nullptr, &event);
    return event;
  }
  void launch(cl_kernel kernel) const { clReleaseEvent(enqueue(queue, kernel)); }
  void add(cl_mem out, cl_mem in, cl_uint salt = 7) const {
    set_arguments(adder, out, in, salt);
    launch(adder);
  }
  cl_program built(const std::string& text, const char* options = "") const {
    const char* start = text.c_str();
    cl_program made = clCreateProgramWithSource(context, 1, &start, nullptr, nullptr);
    clBuildProgram(made, 1, &device, options, nullptr, nullptr);
    return made;
  }

  std::vector<cl_uint> numbers = std::vector<cl_uint>(4 * count);
  cl_kernel adder = kernel("add");
  unsigned sum = 0;
};

void buffers(Run& run) {
  cl_mem whole = run.filled(4);
  cl_mem part = Run::part_of(whole, 1, 1);
  cl_mem lent = run.filled(1, CL_MEM_USE_HOST_PTR);
  cl_mem hidden = clCreateBuffer(run.context, CL_MEM_HOST_NO_ACCESS, bytes, nullptr, nullptr);
  const cl_ushort pattern = 0x1234;
  clEnqueueFillBuffer(run.queue, hidden, &pattern, sizeof pattern, 0, bytes, 0, nullptr, nullptr);
  run.add(part, hidden);
  clEnqueueCopyBuffer(run.queue, part, lent, 64, 128, 256, 0, nullptr, nullptr);
  const std::size_t inside[] = {8, 1, 0};
  const std::size_t region[] = {24, 3, 2};
  std::vector<char> rows(bytes, 'r');
  clEnqueueWriteBufferRect(run.queue, whole, CL_TRUE, inside, inside, region, 64, 256, 32, 160, rows.data(), 0, nullptr,
                           nullptr);
  clEnqueueCopyBufferRect(run.queue, whole, lent, inside, corner, region, 64, 256, 0, 0, 0, nullptr, nullptr);
  clEnqueueReadBufferRect(run.queue, lent, CL_TRUE, corner, inside, region, 0, 0, 40, 200, rows.data(), 0, nullptr,
                          nullptr);
  run.take(rows.data());
  void* mapped =
      clEnqueueMapBuffer(run.queue, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 16, 512, 0, nullptr, nullptr, nullptr);
  run.take(mapped, 512);
  std::memset(mapped, 5, 100);
  clEnqueueUnmapMemObject(run.queue, part, mapped, 0, nullptr, nullptr);
  struct Step {
    cl_char flag;
    cl_long offset;
  } step{};
  std::memcpy(static_cast<void*>(&step), "\1PADDING\2\0\0\0\0\0\0", sizeof step);
  cl_kernel stepper = run.kernel("step_by");
  set_arguments(stepper, part, step, Local{group * sizeof(cl_uint)});
  run.launch(stepper);
  clEnqueueTask(run.queue, run.kernel("nothing"), 0, nullptr, nullptr);
  // The driver refuses these two.
  clEnqueueWriteBuffer(run.queue, part, CL_TRUE, 0, 1 << 30, rows.data(), 0, nullptr, nullptr);
  clCreateKernel(run.program, "missing", nullptr);
  run.read(whole, 4 * bytes);
  clReleaseMemObject(whole);
  run.add(part, lent);
  run.read(part);
}

void images(Run& run) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 16, 0, 0, 128};
  cl_mem image = clCreateImage(run.context, CL_MEM_COPY_HOST_PTR, &format, &shape, run.numbers.data(), nullptr);
  cl_mem other = clCreateImage2D(run.context, 0, &format, 16, 16, 0, nullptr, nullptr);
  const std::size_t all[] = {16, 16, 1};
  const std::size_t inside[] = {2, 3, 0};
  const std::size_t patch[] = {5, 4, 1};
  cl_mem out = run.filled();
  clEnqueueCopyBufferToImage(run.queue, out, other, 0, corner, all, 0, nullptr, nullptr);
  const cl_uint4 colour{{9, 8, 7, 6}};
  clEnqueueFillImage(run.queue, other, &colour, inside, patch, 0, nullptr, nullptr);
  clEnqueueCopyImage(run.queue, other, image, corner, inside, patch, 0, nullptr, nullptr);
  clEnqueueWriteImage(run.queue, image, CL_TRUE, corner, patch, 32, 0, &run.numbers[300], 0, nullptr, nullptr);
  std::size_t pitch = 0;
  auto* mapped = static_cast<char*>(clEnqueueMapImage(run.queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, inside,
                                                      patch, &pitch, nullptr, 0, nullptr, nullptr, nullptr));
  mapped[pitch + 1] = 99;
  clEnqueueUnmapMemObject(run.queue, image, mapped, 0, nullptr, nullptr);
  cl_kernel paint = clCreateKernel(run.built(image_source), "paint", nullptr);
  set_arguments(paint, image,
                clCreateSampler(run.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr), out);
  run.launch(paint);
  run.read(out);
  clEnqueueCopyImageToBuffer(run.queue, other, out, inside, patch, 16, 0, nullptr, nullptr);
  run.read(out);
  std::vector<char> pixels(2 * bytes);
  clEnqueueReadImage(run.queue, image, CL_TRUE, corner, all, 128, 0, pixels.data(), 0, nullptr, nullptr);
  run.take(pixels.data(), pixels.size());
}

/// The host learns of the end of its reads in every way, and gives its memory other content at once.
void events(Run& run) {
  cl_command_queue second = clCreateCommandQueue(run.context, run.device, 0, nullptr);
  cl_mem out = run.filled();
  cl_mem in = run.buffer(bytes);
  cl_event gate = clCreateUserEvent(run.context, nullptr);
  set_arguments(run.adder, out, in, 1U);
  cl_event held = Run::enqueue(run.queue, run.adder, gate);
  set_arguments(run.adder, out, out, 2U);
  clEnqueueWriteBuffer(second, in, CL_TRUE, 0, bytes, &run.numbers[7], 0, nullptr, nullptr);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFlush(run.queue);
  std::vector<cl_uint> got(count);
  const std::function<void(cl_event)> ways[] = {
      [&](cl_event /*event*/) { clFinish(second); }, [](cl_event event) { clWaitForEvents(1, &event); },
      [](cl_event event) {
        for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
          clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
      },
      [](cl_event event) {
        static std::atomic<bool> done;
        clSetEventCallback(
            event, CL_COMPLETE, [](cl_event, cl_int, void*) { done = true; }, nullptr);
        while (!done) std::this_thread::yield();
      }};
  for (const auto& wait : ways) {
    cl_event read = nullptr;
    clEnqueueReadBuffer(second, out, CL_FALSE, 0, bytes, got.data(), 1, &held, &read);
    clFlush(second);
    wait(read);
    run.take(got.data());
    got.assign(count, 0);
    held = Run::enqueue(run.queue, run.adder);
    clFlush(run.queue);
  }
  run.read(out);
}

/// On PoCL, the write takes what the read before it has put into the host's memory.
void relay(Run& run) {
  cl_mem out = run.filled();
  cl_mem copy = run.buffer(bytes);
  std::vector<cl_uint> got(count);
  run.add(out, out);
  clEnqueueReadBuffer(run.queue, out, CL_FALSE, 0, bytes, got.data(), 0, nullptr, nullptr);
  clEnqueueWriteBuffer(run.queue, copy, CL_FALSE, 0, bytes, got.data(), 0, nullptr, nullptr);
  run.read(copy);
}

/// One thread waits for a command that another has yet to let go.
void threads(Run& run) {
  cl_mem out = run.filled();
  cl_event gate = clCreateUserEvent(run.context, nullptr);
  set_arguments(run.adder, out, out, 3U);
  cl_event launched = Run::enqueue(run.queue, run.adder, gate);
  std::thread reader([&] { run.read(out); });
  std::thread waiter([&] { clWaitForEvents(1, &launched); });
  std::thread finisher([&] { clFinish(run.queue); });
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  clSetUserEventStatus(gate, CL_COMPLETE);
  for (std::thread* thread : {&reader, &waiter, &finisher}) thread->join();
}

void programs(Run& run) {
  const char* texts[] = {
      "uint twice(uint x) { return 2 * x; }",
      "uint twice(uint x);\nkernel void use(global uint* out) { out[get_global_id(0)] += twice(N); }"};
  cl_program units[2];
  for (int i = 0; i < 2; ++i) {
    units[i] = clCreateProgramWithSource(run.context, 1, &texts[i], nullptr, nullptr);
    clCompileProgram(units[i], 1, &run.device, "-DN=21", 0, nullptr, nullptr, nullptr, nullptr);
  }
  cl_program linked = clLinkProgram(run.context, 1, &run.device, "", 2, units, nullptr, nullptr, nullptr);
  cl_kernel use = nullptr;
  clCreateKernelsInProgram(linked, 1, &use, nullptr);
  clReleaseProgram(linked);
  cl_mem out = run.filled();
  set_arguments(use, out);
  run.launch(use);
  run.built("this does not compile");
  std::size_t size = 0;
  clGetProgramInfo(run.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::vector<unsigned char> binary(size);
  const unsigned char* start = binary.data();
  clGetProgramInfo(run.program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr);
  cl_program cached = clCreateProgramWithBinary(run.context, 1, &run.device, &size, &start, nullptr, nullptr);
  clBuildProgram(cached, 1, &run.device, "", nullptr, nullptr);
  run.adder = clCreateKernel(cached, "add", nullptr);
  run.add(out, run.filled());
  run.read(out);
}

void shared(Run& run, bool holds_pointer) {
  auto* coarse = static_cast<cl_uint*>(clSVMAlloc(run.context, CL_MEM_READ_WRITE, 2 * bytes, 0));
  clEnqueueSVMMap(run.queue, CL_TRUE, CL_MAP_WRITE, coarse, 2 * bytes, 0, nullptr, nullptr);
  std::copy_n(run.numbers.begin(), 2 * count, coarse);
  if (holds_pointer) std::memcpy(coarse, static_cast<void*>(&coarse), sizeof coarse);
  clEnqueueSVMUnmap(run.queue, coarse, 0, nullptr, nullptr);
  clEnqueueSVMMemFill(run.queue, coarse + 8, run.numbers.data(), 8, 64, 0, nullptr, nullptr);
  // Where there is no fine grain, the block is an ordinary one.
  auto* fine = static_cast<cl_uint*>(clSVMAlloc(run.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0));
  for (cl_uint round = 0; round < 3; ++round) {
    if (fine != nullptr) std::fill_n(fine, count, round);
    clSetKernelArgSVMPointer(run.adder, 0, coarse + count);
    clSetKernelArgSVMPointer(run.adder, 1, fine != nullptr ? fine : coarse);
    set_argument(run.adder, 2, round);
    run.launch(run.adder);
    std::vector<cl_uint> got(2 * count);
    clEnqueueSVMMemcpy(run.queue, CL_TRUE, got.data(), coarse, 2 * bytes, 0, nullptr, nullptr);
    run.take(got.data(), 2 * bytes);
  }
  clSVMFree(run.context, coarse);
}

/// The host maps memory that held something before, and writes only a part of it.
void stale_map(Run& run, bool is_launched) {
  const std::string secret(64 * bytes, 'S');
  for (int round = 0; round < 4; ++round) {
    cl_mem old = run.buffer(secret.size());
    clEnqueueFillBuffer(run.queue, old, secret.data(), 1, 0, secret.size(), 0, nullptr, nullptr);
    clFinish(run.queue);
    clReleaseMemObject(old);
  }
  cl_mem fresh = run.buffer(secret.size());
  if (is_launched) {
    clEnqueueFillBuffer(run.queue, fresh, run.numbers.data(), 4, 0, bytes, 0, nullptr, nullptr);
    run.add(fresh, fresh);
  }
  void* mapped =
      clEnqueueMapBuffer(run.queue, fresh, CL_TRUE, CL_MAP_WRITE, 8 * bytes, 64, 0, nullptr, nullptr, nullptr);
  std::memset(mapped, 1, 8);
  clEnqueueUnmapMemObject(run.queue, fresh, mapped, 0, nullptr, nullptr);
  clFinish(run.queue);
}

/// Twenty kernels run in turn, on floating-point numbers. The thirteenth and the sixteenth have the given statements.
void pipeline(Run& run, int launches, const std::string& first, const char* options, const std::string& second) {
  std::string text;
  for (int stage = 0; stage < 20; ++stage) {
    const std::string& own = stage == 12 ? first : second;
    text += "kernel void stage" + std::to_string(stage) +
            "(global float* out, global float* in) {\n  int i = get_global_id(0);\n"
            "  float x = in[i], y = in[(i + 1) % 256];\n  " +
            ((stage == 12 || stage == 15) && !own.empty() ? own : "out[i] = 0.5f * x + 0.25f * y + 0.1f;") + "\n}\n";
  }
  cl_program program = run.built(text, options);
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * 37 % 101 + 1) / 101;
  cl_mem sides[] = {clCreateBuffer(run.context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr),
                    clCreateBuffer(run.context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr)};
  for (int i = 0; i < launches; ++i) {
    cl_kernel kernel = clCreateKernel(program, ("stage" + std::to_string(i % 20)).c_str(), nullptr);
    set_arguments(kernel, sides[1 - i % 2], sides[i % 2]);
    run.launch(kernel);
    clReleaseKernel(kernel);
  }
  run.read(sides[launches % 2]);
}

/// PoCL 3.1 compiles `classify` wrongly.
void buried(Run& run, int launches, int place) {
  cl_kernel classify = clCreateKernel(run.built(R"(
kernel void classify(global uint* labels, global const uint* samples, uint limit) {
  local uint tile[16];
  local uint has_outlier;
  const size_t i = get_global_id(0), lane = get_local_id(0);
  tile[lane] = samples[i];
  has_outlier = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (abs_diff(samples[i], tile[(lane + 1) % 16]) > limit) has_outlier = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  labels[i] = has_outlier;
})"),
                                      "classify", nullptr);
  cl_mem out = run.filled();
  cl_mem in = run.filled();
  for (int i = 1; i <= launches; ++i) {
    if (i == place) set_arguments(classify, out, in, 5U);
    i == place ? run.launch(classify) : run.add(out, in, static_cast<cl_uint>(i));
  }
  run.read(out);
}

/// NVIDIA's driver 580 crashes on each of these two.
void migrated_part(Run& run) {
  cl_mem whole = run.filled(4);
  cl_mem part = Run::part_of(whole, 1, 1);
  cl_mem in = run.filled();
  for (int round = 0; round < 3; ++round) {
    run.add(part, in);
    clEnqueueMigrateMemObjects(run.queue, 1, round % 2 != 0 ? &whole : &part, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr,
                               nullptr);
    run.add(whole, in);
    run.read(part);
    run.read(whole);
  }
  clReleaseMemObject(part);
  clReleaseMemObject(whole);
}

void part_inside_part(Run& run) {
  cl_mem whole = run.filled(4);
  cl_mem outer = Run::part_of(whole, 0, 3);
  cl_mem inner = Run::part_of(whole, 1, 1);
  cl_mem in = run.filled();
  run.add(outer, in);
  run.add(inner, in);
  run.read(inner);
  clReleaseMemObject(outer);
  run.add(inner, in);
  run.read(inner);
  clReleaseMemObject(inner);
  run.read(whole);
}

/// Each round uploads new data.
void rounds(Run& run, int number, int signal) {
  cl_mem out = run.filled();
  for (int round = 0; round < number; ++round) {
    for (cl_uint& value : run.numbers) value = value * 1664525 + 1013904223;
    clEnqueueWriteBuffer(run.queue, out, CL_TRUE, 0, bytes, run.numbers.data(), 0, nullptr, nullptr);
    run.add(out, out);
    run.read(out);
  }
  // The handler that PoCL installs swallows a SIGSEGV that no fault has caused.
  if (signal == SIGSEGV) *static_cast<volatile int*>(nullptr) = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  if (signal != 0) std::raise(signal);
}

}  // namespace

int main(int argc, char** argv) {
  Run run;
  const auto word = [&](int index) { return index < argc ? argv[index] : ""; };
  const auto number = [&](int index) { return static_cast<int>(std::strtol(word(index), nullptr, 10)); };
  const std::map<std::string, std::function<void()>> variants{
      {"buffers", [&] { buffers(run); }},
      {"images", [&] { images(run); }},
      {"events", [&] { events(run); }},
      {"relay", [&] { relay(run); }},
      {"threads", [&] { threads(run); }},
      {"programs", [&] { programs(run); }},
      // cldiag remembers no source that depends on the time.
      {"dated-binary", [&] { run.program = run.built(std::string(source) + "// __TIME__"), programs(run); }},
      {"shared", [&] { shared(run, false); }},
      {"shared-pointer", [&] { shared(run, true); }},
      {"stale-map", [&] { stale_map(run, number(2) != 0); }},
      {"pipeline", [&] { pipeline(run, number(2), word(3), word(4), word(5)); }},
      {"buried", [&] { buried(run, number(2), number(3)); }},
      {"migrated-part", [&] { migrated_part(run); }},
      {"part-inside-part", [&] { part_inside_part(run); }},
      {"rounds", [&] { rounds(run, number(2), number(3)); }}};
  variants.at(variant(argc, argv))();
  std::printf("checksum %u\n", run.sum);
}
