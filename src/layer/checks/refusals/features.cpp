// Calls that need an optional feature of the device.
#include "layer/checks/refusals/rules.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer::refusals {
namespace {

struct Feature {
  std::string_view calls;  ///< A part of their names.
  std::string_view name;
  std::string_view property;
  bool (*is_present)(const Driver& driver, cl_device_id device);
};

template <class Value, cl_device_info property, Value bits = ~Value{}>
bool has_any(const Driver& driver, cl_device_id device) {
  return (ask<Value>(driver.clGetDeviceInfo, device, property) & bits) != 0;
}

bool takes_intermediate_language(const Driver& driver, cl_device_id device) {
  return !ask<std::string>(driver.clGetDeviceInfo, device, CL_DEVICE_IL_VERSION).empty();
}

constexpr std::array<Feature, 5> features{{
    {"NativeKernel", "native kernels", "CL_DEVICE_EXECUTION_CAPABILITIES",
     has_any<cl_bitfield, CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL>},
    {"SVM", "shared virtual memory", "CL_DEVICE_SVM_CAPABILITIES", has_any<cl_bitfield, CL_DEVICE_SVM_CAPABILITIES>},
    {"Pipe", "pipes", "CL_DEVICE_MAX_PIPE_ARGS", has_any<cl_uint, CL_DEVICE_MAX_PIPE_ARGS>},
    {"Sampler", "images and samplers", "CL_DEVICE_IMAGE_SUPPORT", has_any<cl_bool, CL_DEVICE_IMAGE_SUPPORT>},
    {"WithIL", "programs in an intermediate language such as SPIR-V", "CL_DEVICE_IL_VERSION",
     takes_intermediate_language},
}};

}  // namespace

BrokenRule examine_features(const Driver& driver, const Call& call) {
  const std::shared_ptr<Context> context = call.context();
  if (call.code != CL_INVALID_OPERATION || !context || context->devices.empty()) return {};
  const auto devices = call.queue && call.queue->device ? std::vector{call.queue->device} : context->devices;
  for (const Feature& feature : features) {
    const auto has_it = [&](const auto& device) { return feature.is_present(driver, device->handle); };
    if (contains(name_of(call.function), feature.calls) && std::ranges::none_of(devices, has_it))
      return {
          Rule::feature_missing, {}, {devices.front()->name, std::string(feature.name), std::string(feature.property)}};
  }
  return {};
}

}  // namespace cldiag::layer::refusals
