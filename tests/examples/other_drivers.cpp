// Programs that meet what some vendor's driver does in its own way. Usage: other_drivers VARIANT [WORD]
// They are correct, unless that word is `overrun`.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <map>
#include <numeric>

#include "example.hpp"

#include <CL/cl_ext.h>

namespace {

constexpr std::size_t items = 64;
constexpr std::size_t bytes = items * sizeof(cl_int);
constexpr const char* source = R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void look_up(global const int* indexes, global const int* table, global int* out) {
  out[get_global_id(0)] = table[indexes[get_global_id(0)]];
}
#if __OPENCL_C_VERSION__ == 200
kernel void lanes(global int* out, global const int* indexes) { out[indexes[0]] = get_max_sub_group_size(); }
#endif
typedef struct { local char* p; } View;
kernel void use_scratch(global int* out, local char* scratch) {
  local View views[16];
  ((local View*)scratch)[out[1]].p = scratch;
  views[out[2]].p = scratch;
}
)";

using SetPointer = cl_int (*)(cl_kernel, cl_uint, const void*);

struct Program : Setup {
  Program(const char* options, std::string its_word) : Setup(source, 0, options), word(std::move(its_word)) {}

  cl_mem counting() const {
    std::array<cl_int, items> values{};
    std::iota(values.begin(), values.end(), 0);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  }

  void run(cl_kernel chosen) const {
    const std::size_t range = items + (word == "overrun" ? 1 : 0);
    clEnqueueNDRangeKernel(queue, chosen, 1, nullptr, &range, nullptr, 0, nullptr, nullptr);
  }

  template <class Function>
  Function extension(const char* name) const {
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  std::string word;
  cl_kernel fill = kernel("fill");
};

/// A system call does not fault a protected page in, as the program's own code does.
void read_into_shared(const Program& p) {
  auto* const block = static_cast<volatile cl_int*>(
      p.extension<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL")(p.context, p.device, nullptr, bytes, 0, nullptr));
  void* const memory = const_cast<cl_int*>(block);
  const auto read_zeros = [&] { std::printf("read %zd\n", read(open("/dev/zero", O_RDONLY), memory, bytes)); };
  read_zeros();
  p.extension<SetPointer>("clSetKernelArgMemPointerINTEL")(p.fill, 0, memory);
  set_argument(p.fill, 1, 7);
  p.run(p.fill);
  std::printf("%d\n", block[1]);
  clFinish(p.queue);
  read_zeros();
  p.extension<clMemFreeINTEL_fn>("clMemFreeINTEL")(p.context, memory);
}

void map_image(const Program& p) {
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, items / 4};
  shape.buffer = p.counting();
  set_arguments(p.fill, shape.buffer, 7);
  p.run(p.fill);
  const std::array<std::size_t, 3> start{};
  const std::array<std::size_t, 3> all{items / 4, 1, 1};
  std::size_t pitch = 0;
  cl_mem image = clCreateImage(p.context, 0, &format, &shape, nullptr, nullptr);
  void* const mapped = clEnqueueMapImage(p.queue, image, CL_TRUE, CL_MAP_READ, start.data(), all.data(), &pitch,
                                         nullptr, 0, nullptr, nullptr, nullptr);
  std::printf("%d\n", static_cast<cl_int*>(mapped)[1]);
}

/// The word names the function. A buffer is the argument at first, and then a pointer takes its place.
void set_pointer(const Program& p) {
  std::array<cl_int, items> results{};
  cl_kernel look_up = p.kernel("look_up");
  cl_mem first = p.buffer(bytes);
  set_arguments(look_up, p.counting(), p.counting(), first);
  p.run(look_up);
  clFinish(p.queue);
  clReleaseMemObject(first);
  p.extension<SetPointer>(p.word.c_str())(look_up, 2, results.data());
  p.run(look_up);
  clFinish(p.queue);
  std::printf("%d\n", results.back());
}

/// It waits, and then ends, while its results are still mapped.
void stay_mapped(const Program& p) {
  cl_mem out = p.counting();
  for (const cl_bool blocking : {CL_TRUE, CL_FALSE}) {
    set_arguments(p.fill, out, 7);
    p.run(p.fill);
    void* const mapped =
        clEnqueueMapBuffer(p.queue, out, blocking, CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr);
    clFinish(p.queue);
    std::printf("%d\n", static_cast<cl_int*>(mapped)[1]);
    if (blocking == CL_TRUE) clEnqueueUnmapMemObject(p.queue, out, mapped, 0, nullptr, nullptr);
  }
}

void migrate(const Program& p) {
  cl_mem out = p.counting();
  set_arguments(p.fill, out, 7);
  p.run(p.fill);
  clEnqueueMigrateMemObjects(p.queue, 1, &out, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr);
  std::printf("%d\n", clFinish(p.queue));
}

void count_lanes(const Program& p) {
  cl_kernel lanes = p.kernel("lanes");
  cl_mem out = p.counting();
  set_arguments(lanes, out, p.counting());
  p.run(lanes);
  cl_int size = 0;
  clEnqueueReadBuffer(p.queue, out, CL_TRUE, 0, sizeof size, &size, 0, nullptr, nullptr);
  std::printf("%d\n", size);
}

void store_local_pointers(const Program& p) {
  cl_kernel kernel = p.kernel("use_scratch");
  set_arguments(kernel, p.counting(), Local{bytes});
  p.run(kernel);
  std::printf("%d\n", clFinish(p.queue));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Program&)> variants{{"read-into-shared", read_into_shared},
                                                                 {"map-image", map_image},
                                                                 {"set-pointer", set_pointer},
                                                                 {"stay-mapped", stay_mapped},
                                                                 {"migrate", migrate},
                                                                 {"count-lanes", count_lanes},
                                                                 {"store-local-pointers", store_local_pointers}};
  variants.at(variant(argc, argv))(
      Program(variant(argc, argv) == "count-lanes" ? "-cl-std=CL2.0" : "", argc > 2 ? argv[2] : ""));
}
