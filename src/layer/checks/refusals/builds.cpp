// Why a source, its options or a binary was refused.
#include <cstring>

#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"
#include "layer/checks/refusals/rules.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer::refusals {
namespace {

bool is_standard(std::string_view flag) {
  return flag.starts_with("-cl-std=") || is_among(flag, {"-D",
                                                         "-I",
                                                         "-w",
                                                         "-Werror",
                                                         "-g",
                                                         "-cl-single-precision-constant",
                                                         "-cl-denorms-are-zero",
                                                         "-cl-fp32-correctly-rounded-divide-sqrt",
                                                         "-cl-opt-disable",
                                                         "-cl-strict-aliasing",
                                                         "-cl-uniform-work-group-size",
                                                         "-cl-no-subgroup-ifp",
                                                         "-cl-mad-enable",
                                                         "-cl-no-signed-zeros",
                                                         "-cl-unsafe-math-optimizations",
                                                         "-cl-finite-math-only",
                                                         "-cl-fast-relaxed-math",
                                                         "-cl-kernel-arg-info",
                                                         "-create-library",
                                                         "-enable-link-options"});
}

/// Some drivers refuse an option with the code for a failed build, and name it in the log. Rusticl does not name it.
BrokenRule examine_options(const Driver& driver, const DeviceInfo& device, std::string_view options,
                           const std::optional<std::string>& log) {
  Lines others;
  std::string version;
  for (const auto& [flag, value] : split_build_options(options)) {
    const bool is_suspect = !log || contains(*log, "Clang invocation") || contains(*log, "'" + flag + "'") ||
                            contains(*log, "\"" + flag + "\"");
    if (!is_standard(flag) && is_suspect) others.push_back(clipped(flag, 100));
    if (flag.starts_with("-cl-std=") && is_suspect) version = clipped(flag, 100);
  }
  if (!others.empty()) return {Rule::option_not_standard, {}, others};
  if (version.empty()) return {};
  return {Rule::version_not_supported,
          {},
          {version, ask<std::string>(driver.clGetDeviceInfo, device.handle, CL_DEVICE_OPENCL_C_VERSION)}};
}

std::uint32_t word_at(std::string_view bytes, std::size_t at) {
  std::uint32_t word = 0;
  if (at + sizeof word <= bytes.size()) std::memcpy(&word, bytes.data() + at, sizeof word);
  return word;
}

/// From its OpMemoryModel.
std::uint64_t address_bits_of_spirv(std::string_view module) {
  constexpr std::uint32_t memory_model = 14;
  for (std::size_t at = 20; word_at(module, at) >> 16 != 0; at += std::size_t{4} * (word_at(module, at) >> 16)) {
    if ((word_at(module, at) & 0xFFFF) == memory_model)
      return word_at(module, at + 4) <= 2 ? 32 * word_at(module, at + 4) : 0;
  }
  return 0;
}

}  // namespace

BrokenRule describe_binary(std::string_view bytes, const DeviceInfo& device) {
  const auto is = [&](std::string kind, std::uint64_t address_bits = 0) {
    return BrokenRule{Rule::binary_refused, {address_bits, device.address_bits}, {std::move(kind), device.name}};
  };
  const std::string_view start = bytes.substr(0, 4096);
  if (word_at(bytes, 0) == 0x07230203) return is("a SPIR-V module", address_bits_of_spirv(bytes));
  if (bytes.starts_with("poclbin")) return is("a binary of PoCL, which holds for one version and one kind of device");
  if (contains(start, "\n.version ") && contains(start, "\n.target "))
    return is(text("NVIDIA's PTX {} for {}", clipped(between(start, "\n.version ", "\n"), 20),
                   clipped(between(start, "\n.target ", "\n"), 40)),
              contains(start, ".address_size 64") ? 64 : 32);
  if (bytes.starts_with("BC\xC0\xDE"))
    return is("LLVM bitcode", contains(bytes, "spir64-") ? 64 : contains(bytes, "spir-unknown") ? 32 : 0);
  if (!bytes.starts_with("\177ELF"))
    return is("in no format that cldiag knows, so it may be damaged or another driver's");
  const std::uint32_t machine = word_at(bytes, 16) >> 16;
  return is(machine == 224   ? "an ELF file for a GPU of AMD"
            : machine == 190 ? "an ELF file for a GPU of NVIDIA"
            : machine == 205 ? "an ELF file for a GPU of Intel"
                             : "an ELF file");
}

BrokenRule examine(const Driver& driver, const Call& call, const Build& given) {
  const std::shared_ptr<Context> context = call.context();
  if (!context || context->devices.empty()) return {};
  const std::string_view options = given.options != nullptr ? given.options : "";
  if (is_among(call.code, std::array{CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS, CL_INVALID_LINKER_OPTIONS}))
    return examine_options(driver, *context->devices.front(), options, std::nullopt);
  const std::shared_ptr<Program> program = call.object<Program>();
  if (!program || (call.code != CL_BUILD_PROGRAM_FAILURE && call.code != CL_COMPILE_PROGRAM_FAILURE)) return {};
  const std::shared_ptr<const ProgramSource> source = program->source.lock();
  for (const std::shared_ptr<const DeviceInfo>& device : context->devices) {
    Lines texts = build_errors(driver, program->get(), device->handle, 5);
    if (texts.empty()) continue;
    if (BrokenRule option = examine_options(driver, *device, options, texts.front())) return option;
    texts.insert(texts.begin(), {device->name, device->extensions});
    return {Rule::build_failed, {source ? source->number : 0}, std::move(texts)};
  }
  return {};
}

}  // namespace cldiag::layer::refusals
