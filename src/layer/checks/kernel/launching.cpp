#include "layer/checks/kernel/launching.hpp"

#include <cstring>

#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

cld_extent extent_of(const Argument& argument) {
  const cld_u64 flags = ((argument.flags & CL_MEM_READ_ONLY) != 0 ? CLD_NO_WRITES : 0) |
                        ((argument.flags & CL_MEM_WRITE_ONLY) != 0 ? CLD_NO_READS : 0);
  if (argument.kind == ArgumentKind::buffer || argument.kind == ArgumentKind::local)
    return {argument.bytes, flags << CLD_FLAGS_AT};
  if (argument.allocation != 0) return {argument.offset + argument.bytes, argument.offset | flags << CLD_FLAGS_AT};
  return {argument.value.find_first_not_of('\0') == std::string::npos ? 0 : CLD_UNKNOWN_SIZE, 0};
}

cld_launch launch_argument(const Launch& launch, const KernelSettings& settings,
                           const protocol::KernelInterface& interface) {
  cld_launch value =
      launch.number | (!settings.exec_info.empty() || has_unknown_pointer(launch) ? CLD_OTHER_MEMORY : 0);
  for (std::size_t i = 0; i < interface.samplers.size(); ++i)
    value |= launch.arguments.at(interface.samplers[i]).flags << (CLD_SAMPLERS_AT + 2 * i);
  return value;
}

template <class Value>
bool set(const Driver& driver, cl_kernel kernel, cl_uint index, const Value& value) {
  return driver.clSetKernelArg(kernel, index, sizeof(Value), &value) == CL_SUCCESS;
}

}  // namespace

bool Preamble::fill(cl_mem buffer, Interval bytes, std::uint8_t value) {
  cl_event event = nullptr;
  if (!enqueue_fill(session.driver, queue.get(), buffer, bytes, value, queue.in_order ? nullptr : &event)) return false;
  if (event != nullptr) events.push_back(own(session, event));
  return true;
}

bool has_unknown_pointer(const Launch& launch) {
  const auto shared = [](const Argument& argument) {
    return argument.kind == ArgumentKind::shared_pointer && extent_of(argument).x == CLD_UNKNOWN_SIZE;
  };
  return std::any_of(launch.arguments.begin(), launch.arguments.end(), shared);
}

bool copy_arguments(const Driver& driver, cl_kernel kernel, const Launch& launch, const KernelSettings& settings) {
  for (const auto& [name, info] : settings.exec_info) {
    if (info.set(kernel, name, info.value.size(), info.value.data()) != CL_SUCCESS) return false;
  }
  return std::all_of(launch.arguments.begin(), launch.arguments.end(), [&](const Argument& argument) {
    if (argument.kind == ArgumentKind::shared_pointer) {
      const auto special = settings.pointer_setters.find(argument.index);
      const SetPointer setter =
          special != settings.pointer_setters.end() ? special->second : driver.clSetKernelArgSVMPointer;
      return setter(kernel, argument.index, reinterpret_cast<const void*>(argument.address)) == CL_SUCCESS;
    }
    const bool has_value = !argument.value.empty();
    return argument.kind != ArgumentKind::unset &&
           driver.clSetKernelArg(kernel, argument.index, has_value ? argument.value.size() : argument.bytes,
                                 has_value ? argument.value.data() : nullptr) == CL_SUCCESS;
  });
}

bool set_hidden_arguments(const Driver& driver, cl_kernel kernel, const Launch& launch, const KernelSettings& settings,
                          const protocol::KernelInterface& interface, cl_mem record, const LaunchShadows& shadows) {
  cl_uint index = interface.parameters;
  return std::all_of(interface.hidden.begin(), interface.hidden.end(), [&](const protocol::HiddenArgument& hidden) {
    switch (hidden.kind) {
      case protocol::HiddenArgument::Kind::record:
        return set(driver, kernel, index++, record);
      case protocol::HiddenArgument::Kind::launch:
        return set(driver, kernel, index++, launch_argument(launch, settings, interface));
      case protocol::HiddenArgument::Kind::extent:
        return set(driver, kernel, index++, extent_of(launch.arguments.at(hidden.index)));
      case protocol::HiddenArgument::Kind::groups:
        return set(driver, kernel, index++, shadows.layout.groups);
      case protocol::HiddenArgument::Kind::scratch:
        return set(driver, kernel, index++, shadows.scratch ? shadows.scratch.get() : record);
      case protocol::HiddenArgument::Kind::pool:
        return driver.clSetKernelArg(kernel, index++, 8 * std::max<std::size_t>(shadows.layout.groups.x, 1), nullptr) ==
               CL_SUCCESS;
      case protocol::HiddenArgument::Kind::shadow:
        return set(driver, kernel, index++, shadows.layout.shadows.at(hidden.index));
      case protocol::HiddenArgument::Kind::bits:
        return set(driver, kernel, index++, shadows.bits.at(hidden.index) ? shadows.bits[hidden.index].get() : record);
      case protocol::HiddenArgument::Kind::part:
        return set(driver, kernel, index++, cld_part{CLD_ALL_GROUPS});
      case protocol::HiddenArgument::Kind::blocks:
        return set(driver, kernel, index++, shadows.blocks.get());
    }
    return false;
  });
}

bool set_part(const Driver& driver, cl_kernel kernel, const protocol::KernelInterface& interface, cld_part part) {
  const auto found =
      std::ranges::find(interface.hidden, protocol::HiddenArgument::Kind::part, &protocol::HiddenArgument::kind);
  return set(driver, kernel, interface.parameters + static_cast<cl_uint>(found - interface.hidden.begin()), part);
}

cl_int enqueue(const Call& call, cl_kernel kernel, const Preamble& preamble, cl_event* event) {
  std::vector<cl_event> waits = call.all_waits();
  for (const Owned<cl_event>& earlier : preamble.events) waits.push_back(earlier.get());
  const auto& range = std::get<NDRange>(call.details);
  return preamble.session.driver.clEnqueueNDRangeKernel(call.queue->get(), kernel, range.dimensions, range.offset,
                                                        range.global, range.local, static_cast<cl_uint>(waits.size()),
                                                        waits.empty() ? nullptr : waits.data(), event);
}

cl_int enqueue_for_program(Call& call, cl_kernel kernel, const Preamble& preamble, Owned<cl_event>* own_event) {
  cl_event made = nullptr;
  cl_event* const event = call.driver_event() != nullptr || own_event == nullptr ? call.driver_event() : &made;
  const cl_int code = enqueue(call, kernel, preamble, event);
  if (code == CL_SUCCESS && own_event != nullptr &&
      (event == &made || preamble.session.driver.clRetainEvent(*event) == CL_SUCCESS))
    *own_event = own(preamble.session, *event);
  return code;
}

std::size_t sub_group_size(const Driver& driver, cl_kernel kernel, const DeviceInfo& device, const Launch& launch) {
  // A driver of OpenCL 2.0 has no entry for the core function, and refuses this query.
  const bool in_core = ask<cl_uint>(driver.clGetDeviceInfo, device.handle, CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0;
  const bool by_extension = device.has_extension("cl_khr_subgroups") || device.has_extension("cl_intel_subgroups");
  if (!by_extension && !in_core) return 0;
  std::vector<std::size_t> group(std::max<std::size_t>(launch.local_size.size(), 1), 1);
  std::ranges::copy(launch.local_size, group.begin());
  return ask<std::size_t>(in_core ? driver.clGetKernelSubGroupInfo : driver.clGetKernelSubGroupInfoKHR, kernel,
                          device.handle, cl_kernel_sub_group_info{CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE},
                          group.size() * sizeof(std::size_t), group.data());
}

}  // namespace cldiag::layer
