// Makes one call that breaks one rule of the specification, and exits with 9 if the driver refuses it.
// Usage: broken_rules VARIANT
#include <array>
#include <functional>
#include <map>

#include "example.hpp"

namespace {

constexpr const char* source = R"(typedef struct { int a, b, c; } Triple;
kernel void take(global int* out, ulong offset, local int* tile) {}
#define SPACE global
typedef int constants;
kernel void spelled(SPACE int* out, local constants* tile) {}
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eight(void) {})";

using Sizes = std::array<std::size_t, 3>;
using Calls = std::map<std::string, std::function<cl_int()>>;

std::array<char, 4096> host;

cl_int create_buffer(const Setup& cl, cl_mem_flags flags, std::size_t size, void* pointer) {
  cl_int code = CL_SUCCESS;
  clCreateBuffer(cl.context, flags, size, pointer, &code);
  return code;
}

cl_int create_part(cl_mem parent, cl_mem_flags flags, cl_buffer_region region) {
  cl_int code = CL_SUCCESS;
  clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  return code;
}

cl_int create_image(const Setup& cl, cl_image_format format, std::size_t width, std::size_t pitch,
                    cl_mem* made = nullptr) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, 8, 0, 0, pitch};
  cl_int code = CL_SUCCESS;
  cl_mem image = clCreateImage(cl.context, pitch != 0 ? CL_MEM_COPY_HOST_PTR : 0, &format, &description,
                               pitch != 0 ? host.data() : nullptr, &code);
  if (made != nullptr) *made = image;
  return code;
}

constexpr cl_image_format rgba{CL_RGBA, CL_UNORM_INT8};

Calls creations(const Setup& cl) {
  return {{"flags", [&] { return create_buffer(cl, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, nullptr); }},
          {"empty", [&] { return create_buffer(cl, 0, 0, nullptr); }},
          {"huge", [&] { return create_buffer(cl, 0, std::size_t{1} << 50, nullptr); }},
          {"no-pointer", [&] { return create_buffer(cl, CL_MEM_COPY_HOST_PTR, 64, nullptr); }},
          {"idle-pointer", [&] { return create_buffer(cl, CL_MEM_READ_ONLY, 64, host.data()); }},
          {"part-outside",
           [&] {
             return create_part(cl.buffer(4096), 0, {0, 8192});
           }},
          {"part-misaligned",
           [&] {
             return create_part(cl.buffer(4096), 0, {3, 16});
           }},
          {"part-flags",
           [&] {
             return create_part(clCreateBuffer(cl.context, CL_MEM_READ_ONLY, 64, nullptr, nullptr), CL_MEM_WRITE_ONLY,
                                {0, 16});
           }},
          {"format",
           [&] {
             return create_image(cl, {CL_RGB, CL_UNORM_INT8}, 8, 0);
           }},
          {"wide-image", [&] { return create_image(cl, rgba, 1 << 24, 0); }},
          {"image-pitch", [&] { return create_image(cl, rgba, 8, 8); }}};
}

Calls transfers(const Setup& cl) {
  return {
      {"null-destination",
       [&] { return clEnqueueReadBuffer(cl.queue, cl.buffer(64), CL_TRUE, 0, 64, nullptr, 0, nullptr, nullptr); }},
      {"host-access",
       [&] {
         cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_HOST_NO_ACCESS, 64, nullptr, nullptr);
         return clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 64, host.data(), 0, nullptr, nullptr);
       }},
      {"overlap",
       [&] {
         cl_mem buffer = cl.buffer(64);
         return clEnqueueCopyBuffer(cl.queue, buffer, buffer, 0, 16, 32, 0, nullptr, nullptr);
       }},
      {"pattern",
       [&] { return clEnqueueFillBuffer(cl.queue, cl.buffer(96), host.data(), 12, 0, 96, 0, nullptr, nullptr); }},
      {"wait-list",
       [&] { return clEnqueueWriteBuffer(cl.queue, cl.buffer(64), CL_TRUE, 0, 64, host.data(), 1, nullptr, nullptr); }},
      {"unmap", [&] { return clEnqueueUnmapMemObject(cl.queue, cl.buffer(64), host.data(), 0, nullptr, nullptr); }},
      {"outside-image", [&] {
         cl_mem image = nullptr;
         create_image(cl, rgba, 8, 0, &image);
         return clEnqueueReadImage(cl.queue, image, CL_TRUE, Sizes{0, 4, 0}.data(), Sizes{8, 8, 1}.data(), 0, 0,
                                   host.data(), 0, nullptr, nullptr);
       }}};
}

Calls optional_features(const Setup& cl) {
  const auto nothing = [](void* /*arguments*/) {};
  Calls calls{{"native-kernel", [&, nothing] {
                 return clEnqueueNativeKernel(cl.queue, nothing, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr);
               }}};
#ifndef _WIN32
  calls["pipe"] = [&] {
    cl_int code = CL_SUCCESS;
    clCreatePipe(cl.context, 0, 4, 16, nullptr, &code);
    return code;
  };
#endif
  return calls;
}

Calls kernel_calls(const Setup& cl) {
  const auto launch = [&](cl_uint dimensions, std::size_t group) {
    return clEnqueueNDRangeKernel(cl.queue, cl.kernel("eight"), dimensions, nullptr, Sizes{64, 1, 1}.data(),
                                  Sizes{group, 1, 1}.data(), 0, nullptr, nullptr);
  };
  return {{"narrow-scalar", [&] { return clSetKernelArg(cl.kernel("take"), 1, 4, host.data()); }},
          {"narrow-handle", [&] { return clSetKernelArg(cl.kernel("take"), 0, 4, host.data()); }},
          {"null-scalar", [&] { return clSetKernelArg(cl.kernel("take"), 1, 8, nullptr); }},
          {"local-value", [&] { return clSetKernelArg(cl.kernel("take"), 2, 64, host.data()); }},
          {"handle-behind-macro", [&] { return clSetKernelArg(cl.kernel("spelled"), 0, 4, host.data()); }},
          {"local-named-like-a-space", [&] { return clSetKernelArg(cl.kernel("spelled"), 1, 64, host.data()); }},
          {"dimensions", [=] { return launch(0, 8); }},
          {"required-group", [=] { return launch(1, 16); }}};
}

}  // namespace

int main(int argc, char** argv) {
  const Setup cl(source);
  Calls all = creations(cl);
  all.merge(transfers(cl));
  all.merge(optional_features(cl));
  all.merge(kernel_calls(cl));
  return all.at(variant(argc, argv))() == CL_SUCCESS ? 0 : 9;
}
