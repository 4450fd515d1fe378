// The rules for setting arguments and for launches.
#include <atomic>
#include "layer/checks/refusals/rules.hpp"
#include "layer/session/reporter.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer::refusals {
namespace {

/// No query gives a parameter's size, so a second kernel object is offered each size in turn. 0 unless it takes just
/// one.
std::size_t accepted_size(const Driver& driver, const Kernel& kernel, cl_uint index) {
  static std::atomic<int> trials{0};
  if (kernel.parameters[index] == Kernel::Parameter::memory_object || kernel.arguments[index].type == "sampler_t" ||
      ++trials > 64)
    return 0;
  auto* const program = ask<cl_program>(driver.clGetKernelInfo, kernel.get(), CL_KERNEL_PROGRAM);
  cl_kernel second = program != nullptr ? driver.clCreateKernel(program, kernel.name.c_str(), nullptr) : nullptr;
  if (second == nullptr) return 0;
  const std::string zeros(1024, '\0');
  std::vector<std::size_t> taken;
  for (std::size_t size = 1; size <= zeros.size(); ++size) {
    if (driver.clSetKernelArg(second, index, size, zeros.data()) == CL_SUCCESS) taken.push_back(size);
  }
  driver.clReleaseKernel(second);
  return taken.size() == 1 ? taken.front() : 0;
}

BrokenRule examine_group(const Driver& driver, const Kernel& kernel, const DeviceInfo& device, const NDRange& given) {
  const auto required =
      ask<Triple>(driver.clGetKernelWorkGroupInfo, kernel.get(), device.handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const auto limits = ask<Triple>(driver.clGetDeviceInfo, device.handle, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  for (std::size_t i = 0; i < required.size(); ++i) {
    const std::size_t size = given.local == nullptr ? 0 : i < given.dimensions ? given.local[i] : 1;
    if (required[0] != 0 && size != required.at(i))
      return {Rule::group_required, {required.begin(), required.end()}, {kernel.name}};
    if (limits.at(i) != 0 && size > limits.at(i)) return {Rule::group_side_too_large, {i, size, limits.at(i)}};
  }
  return {};
}

BrokenRule examine_range(const DeviceInfo& device, const NDRange& given) {
  const std::uint64_t most = device.address_bits == 32 ? UINT32_MAX : UINT64_MAX;
  for (std::size_t i = 0; i < given.dimensions; ++i) {
    const std::uint64_t offset = given.offset != nullptr ? given.offset[i] : 0;
    if (given.global[i] == 0) return {Rule::zero_parameter, {}, {text("global_work_size[{}]", i)}};
    if (given.global[i] > most || offset > most - given.global[i])
      return {Rule::range_too_large, {i, offset, given.global[i], device.address_bits}};
  }
  return {};
}

BrokenRule examine_arguments(const Kernel& kernel, const Launch& launch) {
  BrokenRule broken{Rule::arguments_unset, {}, {launch.kernel}};
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == ArgumentKind::unset) broken.arguments.push_back(argument_of(kernel, argument.index));
  }
  if (broken.arguments.empty()) broken.rule = Rule::arguments_all_set;
  return broken;
}

protocol::GivenArgument::Value value_of(const SetArgument& given) {
  using enum protocol::GivenArgument::Value;
  if (given.value == nullptr) return null;
  if (given.shared_pointer) return shared_pointer;
  return !given.buffer ? bytes : given.buffer->kind == Buffer::Kind::image ? image : buffer;
}

}  // namespace

BrokenRule examine(const Driver& driver, const Call& call, const SetArgument& given) {
  Kernel* const kernel = call.kernel;
  if (!kernel) return {};
  if (given.index >= kernel->arguments.size())
    return {Rule::argument_index, {given.index, kernel->arguments.size()}, {kernel->name}};
  return {.rule = Rule::argument_refused,
          .arguments = {argument_of(*kernel, given.index)},
          .given = {value_of(given), given.size, given.buffer ? given.buffer->flags : 0, call.code,
                    call.code == CL_INVALID_ARG_SIZE ? accepted_size(driver, *kernel, given.index) : 0}};
}

BrokenRule examine(const Driver& driver, const Call& call, const NDRange& given) {
  if (given.dimensions < 1 || given.dimensions > 3) return {Rule::dimensions, {given.dimensions}};
  if (given.global == nullptr) return {Rule::null_parameter, {}, {"global_work_size"}};
  if (!call.launch || !call.queue->device) return {};
  const Kernel& kernel = *call.kernel;
  const DeviceInfo& device = *call.queue->device;
  switch (call.code) {
    case CL_INVALID_KERNEL_ARGS:
      return call.arguments_known ? examine_arguments(kernel, *call.launch) : BrokenRule{};
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return examine_group(driver, kernel, device, given);
    case CL_INVALID_PROGRAM_EXECUTABLE:
      return {Rule::not_built_for_device, {}, {kernel.name, device.name}};
    default:
      break;
  }
  for (const std::shared_ptr<Buffer>& buffer : kernel.buffers) {
    if (BrokenRule broken = buffer ? examine_alignment(driver, call, buffer->origin) : BrokenRule{}) return broken;
  }
  return examine_range(device, given);
}

}  // namespace cldiag::layer::refusals
