#include "layer/checks/kernel/stack_limit.hpp"

#include "layer/platform/process.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {

bool fits_stack(const Driver& driver, Attempt& attempt) {
  static const std::uint64_t room = platform::thread_stack_bytes() / 8 * 7;
  const DeviceInfo& device = *attempt.call.queue->device;
  const Launch& launch = *attempt.call.launch;
  const protocol::PrivateMemory& needs = attempt.form.program->plan.private_memory;
  attempt.group.clear();
  if (!device.cpu || !device.is_pocl() || needs.checked_bytes == 0) return true;
  std::uint64_t most_items = room / needs.checked_bytes;
  if (!launch.local_size.empty()) return launch.group_size() <= most_items;
  const std::uint64_t items = std::min<std::uint64_t>(device.largest_group, launch.work_items());
  if (items <= most_items) return true;
  const auto required = ask<Triple>(driver.clGetKernelWorkGroupInfo, attempt.kernel.get(), device.handle,
                                    CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) return required[0] * required[1] * required[2] <= most_items;
  // Smaller groups would also hide that the original does not fit.
  if (needs.notices_groups || most_items == 0 || items * needs.original_bytes > room) return false;
  for (const std::uint64_t size : launch.global_size) {
    std::uint64_t divisor = std::min(size, most_items);
    while (size % divisor != 0) --divisor;
    attempt.group.push_back(divisor);
    most_items /= divisor;
  }
  return true;
}

}  // namespace cldiag::layer
