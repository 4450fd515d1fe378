#include <CL/cl.h>

#include "hunt/programs.hpp"

namespace cldiag::hunt {
namespace {

/// The calls of kernel N count from N + 1 times this.
constexpr std::uint64_t calls_apart = 100;

std::string inline_words(const std::vector<std::uint32_t>& words) {
  return recording::inline_name({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)});
}

}  // namespace

recording::Recording recording_of(std::span<const Kernel> kernels) {
  using enum recording::Function;
  using recording::Fields;
  using recording::Key;
  constexpr recording::Id context = 1;
  constexpr recording::Id queue = 2;
  constexpr recording::Id program = 3;
  recording::Recording recording{.has_right_results = true};
  std::uint64_t calls = 0;
  recording::Id ids = 0;
  const auto add = [&](recording::Function function, Fields fields) {
    recording.calls.push_back(fields.set(Key::call, ++calls).line(name_of(function)));
  };
  const auto create = [&](recording::Function function, Fields fields) {
    add(function, fields.set(Key::made, ++ids));
    return ids;
  };
  const auto buffer = [&](const std::vector<std::uint32_t>& words, bool is_filled) {
    return create(clCreateBuffer, Fields()
                                      .set(Key::context, context)
                                      .set(Key::flags, is_filled ? CL_MEM_COPY_HOST_PTR : 0)
                                      .set(Key::size, words.size() * sizeof(std::uint32_t))
                                      .set_text(Key::data, is_filled ? inline_words(words) : ""));
  };
  create(clCreateContext, {});
  create(clCreateCommandQueue, Fields().set(Key::context, context));
  create(clBuildProgram, Fields().set(Key::context, context).set(Key::source, 1));
  std::string& all = recording.programs[1].units.emplace_back().source;
  for (const Kernel& kernel : kernels) {
    calls = (calls / calls_apart + 1) * calls_apart;
    const std::string name = kernels.size() == 1 ? "k" : text("k{}", calls / calls_apart);
    const std::string source = source_of(kernel, name);
    all += source;
    const recording::Id made = create(clCreateKernel, Fields().set(Key::program, program).set_text(Key::name, name));
    const recording::Id out = buffer(std::vector<std::uint32_t>(kernel.output_length()), true);
    const std::array<recording::Id, 4> memories{
        out, contains_any(source, {"in[", "in +"}) ? buffer(kernel.input, true) : 0, 0,
        contains(source, "room +") ? buffer(std::vector<std::uint32_t>(std::size_t{16} * kernel.items()), false) : 0};
    for (std::size_t i = 0; i < memories.size(); ++i) {
      const bool is_scalar = i == 2;
      add(clSetKernelArg, Fields()
                              .set(Key::kernel, made)
                              .set(Key::index, i)
                              .set(Key::size, is_scalar ? sizeof kernel.argument : sizeof(cl_mem))
                              .set(Key::memory, memories.at(i))
                              .set_text(Key::data, is_scalar ? inline_words({kernel.argument}) : ""));
    }
    add(clEnqueueNDRangeKernel, Fields()
                                    .set(Key::queue, queue)
                                    .set(Key::kernel, made)
                                    .set(Key::global, kernel.items())
                                    .set(Key::local, kernel.group_size));
    add(clEnqueueReadBuffer, Fields()
                                 .set(Key::queue, queue)
                                 .set(Key::memory, out)
                                 .set(Key::blocking, CL_TRUE)
                                 .set(Key::size, kernel.output_length() * sizeof(std::uint32_t))
                                 .set_text(Key::got, inline_words(results_of(kernel))));
  }
  return recording;
}

std::optional<std::size_t> kernel_of_call(std::uint64_t call) {
  return call > calls_apart ? std::optional(call / calls_apart - 1) : std::nullopt;
}

}  // namespace cldiag::hunt
