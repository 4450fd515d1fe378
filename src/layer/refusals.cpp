#include "refusals.hpp"

#include "cldiag/evidence/symptom.hpp"

namespace cldiag::layer {

std::string why_not_built(cl_program program, const Context& context) {
  constexpr std::size_t most = 5;
  for (const DeviceInfo* device : context.devices) {
    const Lines log =
        words(ask<std::string>(driver.clGetProgramBuildInfo, program, device->handle, CL_PROGRAM_BUILD_LOG), '\n');
    Lines shown;
    std::copy_if(log.begin(), log.end(), std::back_inserter(shown),
                 [](const std::string& line) { return contains(lower(line), "error:"); });
    if (shown.empty()) shown = log;
    shown.resize(std::min(shown.size(), most));
    for (std::string& line : shown) line = "The build log says: " + clipped(line, 400);
    if (!shown.empty()) return join(shown, "\n");
  }
  return "";
}

std::string why_no_kernel(cl_program program, const char* name) {
  const Lines names = words(ask<std::string>(driver.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';');
  if (name == nullptr || is_among(name, names)) return "";
  return text("The program has no kernel '{}'{}.", clipped(name, 100),
              names.empty() ? "" : "; it has " + clipped(listed(names), 400));
}

std::string why_not_set(const Kernel& kernel, cl_uint index, std::size_t size, cl_int code) {
  if (code == CL_INVALID_ARG_INDEX && index >= kernel.arguments.size())
    return text("Kernel '{}' has {}, counted from 0, and was given number {}.", kernel.name,
                counted(static_cast<double>(kernel.arguments.size()), "argument"), index);
  if (code != CL_INVALID_ARG_SIZE || index >= kernel.arguments.size()) return "";
  return text("Kernel '{}' was given {} for {}, whose type has another size.", kernel.name,
              counted(static_cast<double>(size), "byte"), argument_text(index, kernel.arguments[index].name));
}

std::string why_not_launched(const Kernel& kernel, cl_int code) {
  Lines unset;
  for (cl_uint i = 0; code == CL_INVALID_KERNEL_ARGS && i < kernel.arguments.size(); ++i) {
    if (kernel.arguments[i].kind == ArgumentKind::unset) unset.push_back(argument_text(i, kernel.arguments[i].name));
  }
  return unset.empty() ? "" : text("Kernel '{}' was launched without {}.", kernel.name, clipped(listed(unset), 400));
}

std::string why_not_transferred(const Buffer& buffer, std::size_t offset, std::size_t size) {
  if (offset <= buffer.size && size <= buffer.size - offset) return "";
  return text("It asked for {} from offset {} of a buffer of {}.", counted(static_cast<double>(size), "byte"), offset,
              counted(static_cast<double>(buffer.size), "byte"));
}

}  // namespace cldiag::layer
