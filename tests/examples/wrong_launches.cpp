// Launches whose fault lies between the host's code and the kernel's. Usage: wrong_launches VARIANT
// Run it only under `watch --bounds`. It exits with 77 where the driver lacks what a variant needs.
#include <array>
#include <functional>
#include <map>

#include "example.hpp"

namespace {

constexpr const char* source = R"(typedef struct { int parts[3]; int after; } Item;
typedef struct { float3 position, speed; } Body;
int at(global int* p, int x, int y, int pitch) { return p[y * pitch + x]; }
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void copy(global int* out, global int* in, int shift) { out[get_global_id(0)] = in[get_global_id(0) + shift] + 1; }
kernel void member(global Item* items, int part) { items[get_global_id(0)].parts[part] = 1; }
kernel void stop(global Body* bodies) { bodies[get_global_id(0)].speed = 0; }
kernel void rows(global int* out, global int* in, int pitch) { out[get_global_id(0)] = at(in, 99, get_global_id(0), pitch); }
kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)(get_global_id(0), 0), 1); }
kernel void sample(global float4* out, read_only image2d_t image) {
  const sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  out[get_global_id(0)] = read_imagef(image, plain, (int2)(get_global_id(0), 0));
}
kernel void sample_real(global float4* out, read_only image2d_t image) {
  const sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  out[get_global_id(0)] = read_imagef(image, plain, (float2)(get_global_id(0), 0));
})";

struct Program : Setup {
  Program() : Setup(source) {}

  cl_mem zeros(std::size_t bytes, cl_mem_flags flags = 0) const {
    static std::array<char, 4000> content;
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, bytes, content.data(), nullptr);
  }
  cl_mem image() const {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 8, 8};
    cl_uint pixels[8 * 8] = {};
    cl_mem made = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, nullptr);
    if (made == nullptr) std::_Exit(77);
    return made;
  }
  void issue(cl_kernel launched, std::size_t items) const {
    const std::size_t group = items % 64 == 0 ? 64 : 1;
    clEnqueueNDRangeKernel(queue, launched, 1, nullptr, &items, &group, 0, nullptr, nullptr);
  }
  template <class... Arguments>
  void launch(const char* name, std::size_t items, const Arguments&... arguments) const {
    cl_kernel launched = kernel(name);
    set_arguments(launched, arguments...);
    issue(launched, items);
  }
};

void overrun_block(const Program& cl) {
  if (!cl.has_shared_memory()) std::_Exit(77);
  cl_kernel fill = cl.kernel("fill");
  clSetKernelArgSVMPointer(fill, 0, clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 1024, 0));
  set_argument(fill, 1, cl_int{1});
  cl.issue(fill, 257);
}

}  // namespace

int main(int argc, char** argv) {
  const Program cl;
  const std::map<std::string, std::function<void()>> variants{
      {"read-only", [&] { cl.launch("fill", 256, cl.zeros(1024, CL_MEM_READ_ONLY), 1); }},
      {"write-only", [&] { cl.launch("copy", 256, cl.zeros(1024), cl.zeros(1024, CL_MEM_WRITE_ONLY), 0); }},
      {"member", [&] { cl.launch("member", 64, cl.zeros(1024), 3); }},
      {"partly-written",
       [&] {
         cl_mem in = cl.buffer(1024);
         clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, 256, std::array<char, 256>().data(), 0, nullptr, nullptr);
         cl.launch("copy", 256, cl.zeros(1024), in, 0);
       }},
      {"partly-computed",
       [&] {
         cl_mem in = cl.buffer(1024);
         cl.launch("fill", 192, in, 1);
         cl.launch("copy", 256, cl.zeros(1024), in, 0);
       }},
      {"image-write", [&] { cl.launch("paint", 9, cl.image()); }},
      {"image-read", [&] { cl.launch("sample", 9, cl.zeros(1024), cl.image()); }},
      {"image-edge", [&] { cl.launch("sample_real", 9, cl.zeros(1024), cl.image()); }},
      {"block", [&] { overrun_block(cl); }},
      {"elements-for-bytes", [&] { cl.launch("fill", 256, cl.zeros(256), 1); }},
      {"rounded-up", [&] { cl.launch("fill", 256, cl.zeros(1000), 1); }},
      {"three-vector", [&] { cl.launch("stop", 64, cl.zeros(64 * 24)); }},
      {"float-for-int", [&] { cl.launch("copy", 64, cl.zeros(1024), cl.zeros(1024), 3.0F); }},
      {"helper", [&] { cl.launch("rows", 10, cl.zeros(40), cl.zeros(4000), 104); }}};
  variants.at(variant(argc, argv))();
  return clFinish(cl.queue) == CL_SUCCESS ? 0 : 1;
}
