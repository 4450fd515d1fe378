// Correct launches with each kind of argument and of program. It writes the last result that it reads to seen.bin.
#include <fstream>
#include <map>
#include <numeric>

#include "example.hpp"

namespace {

constexpr std::size_t count = 2048;
constexpr std::size_t bytes = count * sizeof(cl_int);

constexpr const char* source = R"(
typedef struct { char tag; float scale; int2 shift; } Settings;
kernel void add(global int* out, global const int* in, int addend) {
  out[get_global_id(0)] += in[get_global_id(0)] + addend;
}
kernel void other(global int* out) { out[get_global_id(0)] *= 2; }
kernel void mixed(global int* out, Settings settings, local int* scratch, global int* absent, long2 pair) {
  scratch[get_local_id(0)] = get_global_id(0) * settings.scale + settings.shift.y + settings.tag + pair.y;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[63 - get_local_id(0)] + (absent == 0);
}
#ifdef __IMAGE_SUPPORT__
kernel void shift(global int* out, read_only image2d_t in, sampler_t sampler, write_only image2d_t copy) {
  const int2 at = (int2)(get_global_id(0) % 32, get_global_id(0) / 32 % 16);
  const int4 pixel = read_imagei(in, sampler, at + (int2)(3, 1));
  out[get_global_id(0)] = pixel.x + pixel.w;
  if (get_global_id(0) < 512) write_imagei(copy, at, pixel);
}
#endif
)";

struct Settings {
  cl_char tag;
  cl_float scale;
  cl_int2 shift;
};

struct Bench : Setup {
  explicit Bench(const char* text = source, const char* options = "") : Setup(text, 0, options) {
    std::iota(numbers.begin(), numbers.end(), 1);
  }

  cl_mem filled(cl_mem_flags flags = 0) {
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, numbers.data(), nullptr);
  }
  void launch(cl_kernel which, std::size_t items = count, cl_event after = nullptr) const {
    const std::size_t group = 64;
    clEnqueueNDRangeKernel(queue, which, 1, nullptr, &items, &group, after != nullptr ? 1 : 0,
                           after != nullptr ? &after : nullptr, nullptr);
  }
  void add(cl_mem out, cl_mem in, cl_int addend, std::size_t items = count, cl_event after = nullptr) const {
    cl_kernel adder = kernel("add");
    set_arguments(adder, out, in, addend);
    launch(adder, items, after);
  }
  void save(std::size_t size = bytes) const {
    std::ofstream("seen.bin", std::ios::binary)
        .write(reinterpret_cast<const char*>(numbers.data()), static_cast<std::streamsize>(size));
  }
  void show(cl_mem out) {
    clFinish(queue);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, numbers.data(), 0, nullptr, nullptr);
    save();
  }
  void add_once() {
    cl_mem out = filled();
    add(out, filled(), 5);
    show(out);
  }

  std::vector<cl_int> numbers = std::vector<cl_int>(count);
};

void several() {
  Bench cl;
  cl_mem out = cl.filled();
  cl_kernel other = cl.kernel("other");
  set_arguments(other, out);
  for (cl_int round = 1; round <= 3; ++round) {
    cl.launch(other);
    cl.add(out, cl.filled(CL_MEM_HOST_NO_ACCESS), round);
  }
  cl.show(out);
}

void views() {
  Bench cl;
  cl_mem whole = cl.filled();
  const auto part = [&](std::size_t origin) {
    const cl_buffer_region region{origin, bytes / 2};
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  };
  cl.add(part(0), part(bytes / 2), 5, count / 2);
  cl.show(whole);
}

void one_host_array() {
  Bench cl;
  std::vector<cl_int> own(count, 1);
  const auto view = [&] { return clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, bytes, own.data(), nullptr); };
  cl_mem out = view();
  cl.add(out, view(), 5);
  cl.show(out);
}

void aliased() {
  Bench cl;
  cl_mem both = cl.filled();
  cl.add(both, both, 5);
  cl.show(both);
}

void values() {
  Bench cl;
  cl_mem out = cl.buffer(bytes);
  cl_kernel mixed = cl.kernel("mixed");
  set_arguments(mixed, out, Settings{3, 2.0F, {{1, 7}}}, Local{256}, cl_mem{}, cl_long2{{1, 100}});
  cl.launch(mixed);
  cl.show(out);
}

void images() {
  Bench cl;
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 32, 16};
  cl_mem in =
      clCreateImage(cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, cl.numbers.data(), nullptr);
  cl_mem copy = clCreateImage(cl.context, CL_MEM_WRITE_ONLY, &format, &shape, nullptr, nullptr);
  cl_mem out = cl.filled();
  cl_kernel shift = cl.kernel("shift");
  set_arguments(shift, out, in,
                clCreateSampler(cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr), copy);
  cl.launch(shift);
  cl.show(out);
}

enum class Pointer { none, into_itself, into_another };

void use_shared_memory(Pointer held) {
  Bench cl;
  auto* block = static_cast<cl_int*>(clSVMAlloc(cl.context, CL_MEM_READ_WRITE, bytes, 0));
  clEnqueueSVMMemcpy(cl.queue, CL_TRUE, block, cl.numbers.data(), bytes, 0, nullptr, nullptr);
  void* const target = held == Pointer::into_another ? clSVMAlloc(cl.context, CL_MEM_READ_WRITE, bytes, 0) : block;
  if (held != Pointer::none)
    clEnqueueSVMMemcpy(cl.queue, CL_TRUE, block + count - 2, static_cast<const void*>(&target), sizeof target, 0,
                       nullptr, nullptr);
  cl_kernel add = cl.kernel("add");
  clSetKernelArgSVMPointer(add, 0, block);
  clSetKernelArgSVMPointer(add, 1, block + count / 2);
  set_argument(add, 2, 5);
  cl.launch(add, count / 4);
  clEnqueueSVMMemcpy(cl.queue, CL_TRUE, cl.numbers.data(), block, bytes, 0, nullptr, nullptr);
  cl.save();
}

/// The input arrives only after the launch has been enqueued, and on an out-of-order queue where there is one.
void user_event() {
  Bench cl;
  if (cl_command_queue free =
          clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr))
    cl.queue = free;
  cl_mem out = cl.filled();
  cl_mem in = cl.filled();
  cl_event gate = clCreateUserEvent(cl.context, nullptr);
  cl_event written = nullptr;
  const std::vector<cl_int> late(count, 1000);
  clEnqueueWriteBuffer(cl.queue, in, CL_FALSE, 0, bytes, late.data(), 1, &gate, &written);
  cl.add(out, in, 5, count, written);
  clSetUserEventStatus(gate, CL_COMPLETE);
  cl.show(out);
}

/// Its headers are gone or changed by the time of the launch.
void includes() {
  std::ofstream("headers/outer.h") << "#include \"../inner.h\"\n#define STEP (INNER + OPTION)\n";
  std::ofstream("inner.h") << "#define INNER 40\n";
  Bench cl(
      "#define HEADER \"outer.h\"\n#include HEADER\n"
      "kernel void add(global int* out, global int* in, int x) { out[get_global_id(0)] += STEP; }",
      "-I headers -D OPTION=2");
  std::ofstream("inner.h") << "#define INNER 0\n";
  std::remove("headers/outer.h");
  cl.add_once();
}

void linked() {
  Bench cl(nullptr);
  const char* texts[] = {
      "int twice(int x);", "int twice(int x) { return 2 * x; }",
      "#include \"lib/twice.h\"\n"
      "kernel void add(global int* out, global int* in, int x) { out[get_global_id(0)] += twice(x); }"};
  const char* name = "lib/twice.h";
  std::vector<cl_program> parts;
  for (const char*& text : texts) {
    parts.push_back(clCreateProgramWithSource(cl.context, 1, &text, nullptr, nullptr));
    if (parts.size() > 1) clCompileProgram(parts.back(), 1, &cl.device, "", 1, parts.data(), &name, nullptr, nullptr);
  }
  cl.program = clLinkProgram(cl.context, 1, &cl.device, "", 2, &parts[1], nullptr, nullptr, nullptr);
  cl.add_once();
}

/// The first run leaves the binary, and later ones use it.
void binary() {
  std::ifstream saved("program.cache", std::ios::binary);
  std::string content(std::istreambuf_iterator<char>(saved), {});
  Bench cl(saved ? nullptr : source);
  std::size_t size = content.size();
  if (!saved) clGetProgramInfo(cl.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  content.resize(size);
  const auto* start = reinterpret_cast<const unsigned char*>(content.data());
  if (saved) {
    cl.program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &start, nullptr, nullptr);
    clBuildProgram(cl.program, 1, &cl.device, "", nullptr, nullptr);
  } else {
    clGetProgramInfo(cl.program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr);
    std::ofstream("program.cache", std::ios::binary) << content;
  }
  cl.add_once();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> variants{{"several", several},
                                                   {"views", views},
                                                   {"aliased", aliased},
                                                   {"values", values},
                                                   {"images", images},
                                                   {"user-event", user_event},
                                                   {"includes", includes},
                                                   {"linked", linked},
                                                   {"binary", binary},
                                                   {"svm", [] { use_shared_memory(Pointer::none); }},
                                                   {"inner-pointer", [] { use_shared_memory(Pointer::into_itself); }},
                                                   {"outer-pointer", [] { use_shared_memory(Pointer::into_another); }},
                                                   {"one-host-array", one_host_array}};
  variants.at(variant(argc, argv))();
}
