// Runs the kernel k(out, in) of each file over 256 work-items in groups of 64, and prints a sum of `out`. Both buffers
// hold the numbers from 0 to 255. Usage: run_one_kernel OPTIONS FILE...  With the option -DALIAS, `in` is `out`.
// With -DANY_GROUPS, the driver chooses the groups.
#include <array>
#include <fstream>
#include <numeric>
#include <sstream>

#include "example.hpp"

int main(int argc, char** argv) {
  const std::string options = variant(argc, argv);
  for (int i = 2; i < argc; ++i) {
    std::ostringstream source;
    source << std::ifstream(argv[i]).rdbuf();
    const Setup cl(source.str().c_str(), 0, options.c_str());
    std::array<cl_int, 256> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto counting = [&] {
      return clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr);
    };
    cl_mem out = counting();
    cl_kernel kernel = cl.kernel("k");
    if (kernel == nullptr) return 77;
    set_arguments(kernel, out, options.find("-DALIAS") != std::string::npos ? out : counting());
    const std::size_t items = numbers.size();
    const std::size_t group = 64;
    const std::size_t* local = options.find("-DANY_GROUPS") != std::string::npos ? nullptr : &group;
    if (clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &items, local, 0, nullptr, nullptr) != CL_SUCCESS ||
        clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, sizeof numbers, numbers.data(), 0, nullptr, nullptr) !=
            CL_SUCCESS)
      return 1;
    const auto mix = [](unsigned sum, cl_int value) { return sum * 31 + static_cast<unsigned>(value); };
    std::printf("%08x\n", std::accumulate(numbers.begin(), numbers.end(), 0U, mix));
  }
}
