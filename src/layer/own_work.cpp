#include "own_work.hpp"

#include "deferred.hpp"

namespace cldiag::layer {

cl_command_queue own_queue(Context& context, cl_device_id device, Lock& lock) {
  if (const auto found = context.own_queues.find(device); found != context.own_queues.end()) return found->second;
  lock.unlock();
  cl_command_queue queue = driver.clCreateCommandQueue(context.handle, device, 0, nullptr);
  lock.lock();
  const auto [entry, added] = context.own_queues.try_emplace(device, queue);
  if (!added && queue != nullptr) defer([queue] { driver.clReleaseCommandQueue(queue); });
  return entry->second;
}

void release_own_queues(Context& context) {
  if (context.references > 0 || context.users > 0) return;
  for (const auto& own : std::exchange(context.own_queues, {})) {
    if (own.second != nullptr) defer([queue = own.second] { driver.clReleaseCommandQueue(queue); });
  }
}

void leave_context(const std::shared_ptr<Context>& context, cl_mem buffer, cl_program program) {
  defer([=] {
    if (program != nullptr) driver.clReleaseProgram(program);
    if (buffer != nullptr) driver.clReleaseMemObject(buffer);
    const Lock lock(state().mutex);
    --context->users;
    release_own_queues(*context);
  });
}

}  // namespace cldiag::layer
