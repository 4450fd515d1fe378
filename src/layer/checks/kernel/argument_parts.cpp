#include "layer/checks/kernel/argument_parts.hpp"

namespace cldiag::layer {
namespace {

/// Null for clSetKernelArgSVMPointer. A runtime that uses Intel's unified shared memory says so for each kernel.
SetPointer setter_for_parts(const Driver& driver, const Attempt& attempt) {
  const KernelSettings& settings = attempt.settings;
  if (!settings.pointer_setters.empty()) return settings.pointer_setters.begin()->second;
  const DeviceInfo& device = *attempt.call.queue->device;
  if (!device.has_extension("cl_intel_unified_shared_memory")) return nullptr;
  return reinterpret_cast<SetPointer>(
      driver.clGetExtensionFunctionAddressForPlatform(device.platform_handle, "clSetKernelArgMemPointerINTEL"));
}

}  // namespace

bool add_argument_parts(Session& session, Attempt& attempt, const std::vector<protocol::ArgumentPart>& parts) {
  if (parts.empty()) return true;
  const SetPointer setter = std::ranges::any_of(parts, &protocol::ArgumentPart::is_pointer)
                                ? setter_for_parts(session.driver, attempt)
                                : nullptr;
  Launch launch = *attempt.call.launch;
  std::vector<std::shared_ptr<Buffer>> buffers = attempt.kernel.buffers;
  for (const protocol::ArgumentPart& part : parts) {
    if (part.argument >= buffers.size() || launch.arguments[part.argument].value.size() < part.offset + part.bytes)
      return false;
    Argument added{static_cast<int>(buffers.size()), "",
                   part.is_pointer ? ArgumentKind::shared_pointer : ArgumentKind::value, part.bytes,
                   launch.arguments[part.argument].value.substr(part.offset, part.bytes)};
    added.part_of = static_cast<int>(part.argument);
    added.offset_in_whole = part.offset;
    if (part.is_pointer) added.value.copy(reinterpret_cast<char*>(&added.address), sizeof added.address);
    if (part.is_pointer && setter != nullptr) attempt.settings.pointer_setters[added.index] = setter;
    const Session::Lock lock(session);
    buffers.push_back(part.is_pointer ? session.tracker.look_up_pointer(added) : nullptr);
    launch.arguments.push_back(std::move(added));
  }
  attempt.with_parts = std::make_shared<Launch>(std::move(launch));
  attempt.buffers_with_parts = std::move(buffers);
  return true;
}

}  // namespace cldiag::layer
