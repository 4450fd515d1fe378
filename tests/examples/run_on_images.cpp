// Runs the kernels `first` and then `second` of a file over 16 x 8 work-items, and prints a sum of what they leave.
// Usage: run_on_images FILE [HOST'S WRITE]  Kernels take (out, a, b, counts, sampler). `out` has 128 ints. The images
// have 16 x 8 pixels: `a` and `b` of floats, and `counts` of uints. Only `a` and `counts` have content, unless the host
// also gives `b` some: with `rows` its upper half, with `fill` all, and with `copy` the left half of `a`.
#include <array>
#include <fstream>
#include <numeric>
#include <sstream>

#include "example.hpp"

int main(int argc, char** argv) {
  std::ostringstream source;
  source << std::ifstream(variant(argc, argv)).rdbuf();
  const Setup cl(source.str().c_str());
  std::array<cl_float, std::size_t{4} * 128> pixels{};
  std::iota(pixels.begin(), pixels.end(), 0.0F);
  const auto image = [&](cl_channel_type type, void* content) {
    const cl_image_format format{CL_RGBA, type};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 8};
    return clCreateImage(cl.context, content != nullptr ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, content, nullptr);
  };
  std::array<cl_int, 128> results{};
  cl_mem out = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof results, results.data(), nullptr);
  cl_mem a = image(CL_FLOAT, pixels.data());
  cl_mem b = image(CL_FLOAT, nullptr);
  cl_mem counts = image(CL_UNSIGNED_INT32, pixels.data());
  cl_sampler sampler = clCreateSampler(cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr);
  using Sizes = std::array<std::size_t, 3>;
  const Sizes start{};
  const Sizes all{16, 8, 1};
  const std::string write = argc > 2 ? argv[2] : "";
  if (write == "rows")
    clEnqueueWriteImage(cl.queue, b, CL_TRUE, start.data(), Sizes{16, 4, 1}.data(), 0, 0, pixels.data(), 0, nullptr,
                        nullptr);
  if (write == "fill") clEnqueueFillImage(cl.queue, b, pixels.data(), start.data(), all.data(), 0, nullptr, nullptr);
  if (write == "copy")
    clEnqueueCopyImage(cl.queue, a, b, start.data(), start.data(), Sizes{8, 8, 1}.data(), 0, nullptr, nullptr);
  for (const char* name : {"first", "second"}) {
    cl_kernel kernel = cl.kernel(name);
    if (kernel == nullptr) return 77;
    set_arguments(kernel, out, a, b, counts, sampler);
    if (clEnqueueNDRangeKernel(cl.queue, kernel, 2, nullptr, all.data(), Sizes{8, 4}.data(), 0, nullptr, nullptr) !=
        CL_SUCCESS)
      return 1;
  }
  if (clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof results, results.data(), 0, nullptr, nullptr) != CL_SUCCESS)
    return 1;
  const auto mix = [](unsigned sum, cl_int value) { return sum * 31 + static_cast<unsigned>(value); };
  std::printf("%08x\n", std::accumulate(results.begin(), results.end(), 0U, mix));
}
