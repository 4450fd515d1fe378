#include "devices.hpp"
#include "journal.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {

void created(Call& call, cl_command_queue handle) {
  auto* const device = ask<cl_device_id>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  const auto properties = ask<cl_command_queue_properties>(driver.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  const DeviceInfo* info = device != nullptr ? describe_device(device) : nullptr;
  State& s = state();
  const Lock lock(s.mutex);
  const std::shared_ptr<Queue> queue = track(handle, call.context());
  queue->device = info;
  queue->index = static_cast<std::uint32_t>(s.queues++ % s.slot->confirmed.size());
  queue->in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  queue->may_return = (properties & CL_QUEUE_ON_DEVICE) != 0;
  if (info != nullptr && first_time(text("queue {} {}", queue->index, info->name))) {
    journal({"device", text("{}", queue->index), info->cpu ? 1.0 : 0.0,
             text("{}\n{}\n{}", info->platform_name, info->name, info->driver)});
  }
}

}  // namespace cldiag::layer::overrides
