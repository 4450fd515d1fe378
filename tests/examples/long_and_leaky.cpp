// Programs that run for long, keep too much, or cannot be built. With "fixed" as the second argument, each is correct.
#include <array>
#include <cstring>

#include "example.hpp"

namespace {

constexpr const char* spin_source = R"(kernel void spin(global uint* out, uint rounds) {
  uint s = get_global_id(0);
  for (uint i = 0; i < rounds; ++i) s = (s ^ s >> 7) * 1664525u + i;
  out[get_global_id(0)] = s;
}
kernel void nothing(void) {})";

void launch(const Setup& cl, cl_kernel kernel, std::size_t items, cl_event* event = nullptr) {
  clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, event);
}

void run_long(cl_uint rounds) {
  const Setup cl(spin_source);
  cl_kernel spin = cl.kernel("spin");
  cl_kernel nothing = cl.kernel("nothing");
  for (int i = 0; i < 3000; ++i) launch(cl, nothing, 1);
  for (const cl_uint own : {1U, rounds, 1U}) {
    set_arguments(spin, cl.buffer(256), own);
    launch(cl, spin, 64);
  }
  clFinish(cl.queue);
}

/// Prints all that could tell that profiling is on.
void ask_about_profiling() {
  Setup cl(spin_source);
  const std::array<cl_queue_properties, 3> plain{CL_QUEUE_PROPERTIES, 0, 0};
  const std::array<cl_queue_properties, 3> profiled{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  for (cl_command_queue queue : {cl.queue, clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, nullptr),
                                 clCreateCommandQueueWithProperties(cl.context, cl.device, plain.data(), nullptr),
                                 clCreateCommandQueueWithProperties(cl.context, cl.device, profiled.data(), nullptr)}) {
    cl_event event = nullptr;
    cl.queue = queue;
    launch(cl, cl.kernel("nothing"), 1, &event);
    clFinish(queue);
    cl_ulong value = 0;
    std::size_t size = 0;
    const cl_int code = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof value, &value, nullptr);
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof value, &value, nullptr);
    std::array<cl_queue_properties, 8> list{};
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size);
    std::printf("%d %d %d %d\n", code, static_cast<int>(value), static_cast<int>(size), static_cast<int>(list[1]));
  }
}

void use_contexts(bool fixed) {
  for (int file = 0; file < 6; ++file) {
    const Setup cl(fill_source);
    cl_kernel fill = cl.kernel("fill");
    cl_mem buffer = cl.buffer(1 << 20);
    set_arguments(fill, buffer, file);
    launch(cl, fill, 64);
    clFinish(cl.queue);
    if (fixed) clReleaseContext(cl.context);
  }
}

/// The fixed one keeps them all too, but comes back to them.
void use_buffers(bool fixed, std::size_t count, std::size_t bytes) {
  const Setup cl(fill_source);
  cl_kernel fill = cl.kernel("fill");
  std::vector<cl_mem> buffers(count);
  cl_int value = 0;
  for (cl_mem& buffer : buffers) {
    buffer = cl.buffer(bytes);  // buffers
    set_arguments(fill, buffer, value);
    if (count < 100) launch(cl, fill, 64);
    clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  }
  for (cl_mem buffer : fixed ? buffers : std::vector<cl_mem>())
    clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
}

void use_queues(bool fixed) {
  Setup cl(spin_source);
  cl_kernel nothing = cl.kernel("nothing");
  for (int i = 0; i < 20; ++i) {
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, nullptr);
    launch(cl, nothing, 1);
    clFinish(cl.queue);
    if (fixed) clReleaseCommandQueue(cl.queue);
  }
}

cl_int build(const Setup& cl, const char* source, const char* options) {
  return clBuildProgram(clCreateProgramWithSource(cl.context, 1, &source, nullptr, nullptr), 0, nullptr, options,
                        nullptr, nullptr);
}

int load_binary(const Setup& cl, const char* text) {
  const std::size_t size = std::strlen(text);
  const auto* bytes = reinterpret_cast<const unsigned char*>(text);
  cl_int code = CL_SUCCESS;
  cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bytes, nullptr, &code);
  return code == CL_SUCCESS ? clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) : code;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = variant(argc, argv);
  const char* second = argc > 2 ? argv[2] : "";
  const bool fixed = std::string(second) == "fixed";
  if (name == "long") run_long(static_cast<cl_uint>(std::strtoul(second, nullptr, 10)));
  if (name == "profiling") ask_about_profiling();
  if (name == "contexts") use_contexts(fixed);
  if (name == "small-buffers") use_buffers(fixed, 6000, 112);
  if (name == "large-buffers") use_buffers(fixed, 6, 32 << 20);
  if (name == "queues") use_queues(fixed);
  if (name == "programs") {
    const Setup cl(nullptr);
    for (int i = 0; i < (fixed ? 3 : 17); ++i) build(cl, fill_source, "");
  }
  if (name == "build") return build(Setup(nullptr), second, argc > 3 ? argv[3] : "") == CL_SUCCESS ? 0 : 9;
  if (name == "binary") return load_binary(Setup(nullptr), second) == CL_SUCCESS ? 0 : 9;
}
