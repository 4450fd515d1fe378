// Runs every kernel of a source with the same arguments, and prints a sum of what each leaves.
// Usage: run_kernels BAD OPTIONS FILE [FILE TO LINK]...  Kernels take (a, b, c, l, z, bad): two global arrays of 64
// ints, a constant and a local one of 16, and a buffer that is NULL if BAD is 1. `a` is a sub-buffer, and `b` is
// host memory. With the option -DFROM_BINARY the program is kept in cached.bin for later runs.
// A file may be a SPIR-V module, whose specialisation constant 7 is set to $CONSTANT_7.
// A kernel runs as one group of 16, unless its name begins with groups_, which makes that four groups. With alias_, `b`
// is `a`. With fresh_, the host has written only the first half of `z`. Kernels with chain_ share an unwritten `z`.
// With row_ there are 12 groups of 8, and with grid_ 3 by 4 groups of 4 by 2. Each of those gets a new unwritten `z`,
// unless its name ends in _reads. With pool_ after that, `z` has 80 ints, of which the host has written 8, and with
// free_ the driver chooses the groups.
#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>

#include "example.hpp"

namespace {

cl_program load(const Setup& cl, const char* path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  const std::string source = content.str();
  if (source.starts_with("\x03\x02\x23\x07")) {
    cl_program module = clCreateProgramWithIL(cl.context, source.data(), source.size(), nullptr);
    if (const char* given = std::getenv("CONSTANT_7")) {
      const cl_int value = std::atoi(given);
      clSetProgramSpecializationConstant(module, 7, sizeof value, &value);
    }
    return module;
  }
  const char* parts[] = {source.data(), source.data() + source.size() / 2};
  const std::size_t sizes[] = {source.size() / 2, 0};
  return clCreateProgramWithSource(cl.context, 2, parts, sizes, nullptr);
}

cl_program load_binary(const Setup& cl) {
  std::ostringstream content;
  content << std::ifstream("cached.bin", std::ios::binary).rdbuf();
  const std::string binary = content.str();
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bytes, nullptr, nullptr);
  clBuildProgram(program, 1, &cl.device, "", nullptr, nullptr);
  return program;
}

cl_program build(const Setup& cl, const std::string& options, const std::vector<const char*>& paths) {
  std::vector<cl_program> units(paths.size());
  std::transform(paths.begin(), paths.end(), units.begin(), [&](const char* path) { return load(cl, path); });
  if (units.size() > 1) {
    const char* header_text = "int peek(global int* p, int i);\n#define LAST 63\n";
    const char* header_name = "embedded.h";
    cl_program header = clCreateProgramWithSource(cl.context, 1, &header_text, nullptr, nullptr);
    const cl_uint headers = std::string_view(paths.front()).ends_with(".spv") ? 0 : 1;
    for (cl_program unit : units)
      clCompileProgram(unit, 1, &cl.device, options.c_str(), headers, headers > 0 ? &header : nullptr,
                       headers > 0 ? &header_name : nullptr, nullptr, nullptr);
    return clLinkProgram(cl.context, 1, &cl.device, "", static_cast<cl_uint>(units.size()), units.data(), nullptr,
                         nullptr, nullptr);
  }
  const bool caches = options.find("FROM_BINARY") != std::string::npos;
  if (caches && std::ifstream("cached.bin")) return load_binary(cl);
  cl_program program = units.front();
  if (clBuildProgram(program, 1, &cl.device, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    std::vector<char> log(1 << 16);
    clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
    std::fputs(log.data(), stderr);
    std::exit(2);
  }
  if (!caches) return program;
  std::size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size, '\0');
  char* bytes = binary.data();
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr);
  std::ofstream("cached.bin", std::ios::binary) << binary;
  return program;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const cl_int bad = argv[1][0] == '1' ? 1 : 0;
  const Setup cl(nullptr);
  std::vector<cl_kernel> kernels(1000);
  clCreateKernelsInProgram(build(cl, argv[2], {argv + 3, argv + argc}), 1000, kernels.data(), nullptr);
  std::map<std::string, cl_kernel> by_name;
  for (char name[256] = {}; cl_kernel kernel : kernels) {
    if (kernel != nullptr && clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr) == CL_SUCCESS)
      by_name[name] = kernel;
  }

  cl_mem chained = cl.buffer(256);
  for (const auto& [name, kernel] : by_name) {
    alignas(4096) cl_int numbers[1024];
    alignas(4096) cl_int host[64];
    std::iota(std::begin(numbers), std::end(numbers), 1);
    std::iota(std::begin(host), std::end(host), 100);
    const auto copied = [&](std::size_t size) {
      return clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, size, numbers, nullptr);
    };
    // Oclgrind knows no bounds but a whole buffer's, and takes host memory for uninitialised.
    const bool simulated = std::getenv("OCLGRIND_MAX_ERRORS") != nullptr;
    const cl_buffer_region start{0, sizeof host};
    cl_mem a = simulated ? copied(sizeof host)
                         : clCreateSubBuffer(copied(sizeof numbers), 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr);
    cl_mem b =
        clCreateBuffer(cl.context, simulated ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR, sizeof host, host, nullptr);
    const bool is_row = name.starts_with("row_");
    const bool is_grid = name.starts_with("grid_");
    const bool is_pooled = name.find("_pool_") != std::string::npos;
    if ((is_row || is_grid) && !name.ends_with("_reads")) {
      chained = cl.buffer(is_pooled ? 320 : sizeof host);
      if (is_pooled) clEnqueueWriteBuffer(cl.queue, chained, CL_TRUE, 0, 32, numbers, 0, nullptr, nullptr);
    }
    cl_mem z = bad != 0 ? nullptr : name.starts_with("chain_") || is_row || is_grid ? chained : copied(sizeof host);
    if (name.starts_with("fresh_")) {
      z = cl.buffer(sizeof host);
      clEnqueueWriteBuffer(cl.queue, z, CL_TRUE, 0, sizeof host / 2, numbers, 0, nullptr, nullptr);
    }
    set_arguments(kernel, a, name.starts_with("alias_") ? a : b, copied(64), Local{64}, z, bad);
    const std::size_t group[] = {is_grid ? 4U : is_row ? 8U : 16U, 2};
    const std::size_t items[] = {group[0] * (is_grid ? 3 : is_row ? 12 : name.starts_with("groups_") ? 4 : 1), 8};
    const cl_int launched =
        clEnqueueNDRangeKernel(cl.queue, kernel, is_grid ? 2 : 1, nullptr, items,
                               name.find("_free_") != std::string::npos ? nullptr : group, 0, nullptr, nullptr);
    unsigned sum = 0;
    for (cl_mem buffer : {a, b}) {
      if (clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof host, numbers, 0, nullptr, nullptr) != CL_SUCCESS ||
          launched != CL_SUCCESS)
        return 1;
      for (int i = 0; i < 64; ++i) sum = sum * 31 + static_cast<unsigned>(numbers[i]);
    }
    clReleaseMemObject(b);
    std::printf("%s %08x\n", name.c_str(), sum);
  }
}
