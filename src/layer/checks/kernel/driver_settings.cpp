#include "layer/checks/kernel/driver_settings.hpp"

#include <algorithm>

#include "cldiag/protocol/codec.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

std::string_view variable_name(std::string_view setting) { return setting.substr(0, setting.find('=')); }

bool may_reach_compiler(std::string_view name) {
  return !name.starts_with("CLDIAG_") && !name.starts_with("OCL_ICD_") && name != "OPENCL_LAYERS" &&
         contains_any(name,
                      {"CL_", "CLOVER_", "OCLGRIND_", "CUDA_", "IGC_", "NEO", "HSA_", "BUILD_OPTIONS", "BUILD_FLAGS"});
}

}  // namespace

std::string compiler_identity(const DeviceInfo& device) {
  Lines settings = platform::environment();
  std::erase_if(settings, [](std::string_view setting) { return !may_reach_compiler(variable_name(setting)); });
  std::ranges::sort(settings);
  return text("{}\n{}\n{}\n{}", device.platform, device.name, device.driver,
              std::hash<std::string>()(join(settings, "\n")));
}

std::uint64_t hash_of_build(const DeviceInfo& device, const ProgramSource& source) {
  return std::hash<std::string>()(text("{}\n{}", compiler_identity(device), protocol::encode(source)));
}

std::map<std::string, std::optional<std::string>> driver_environment() {
  std::map<std::string, std::optional<std::string>> variables;
  for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "LD_LIBRARY_PATH", "HOME", "XDG_CACHE_HOME",
                           "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"})
    variables[name] = std::nullopt;
  for (const std::string& setting : platform::environment()) {
    const std::string name(variable_name(setting));
    if (name.size() < setting.size() && (variables.contains(name) || may_reach_compiler(name)))
      variables[name] = setting.substr(name.size() + 1);
  }
  return variables;
}

}  // namespace cldiag::layer
