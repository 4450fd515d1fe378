
#include "guards.hpp"
#include "journal.hpp"
#include "launch_limits.hpp"
#include "misuse.hpp"
#include "overrides.hpp"
#include "ring.hpp"
#include "shadow.hpp"

namespace cldiag::layer::overrides {
namespace {

void check_arguments(Call& call, Kernel& kernel) {
  const std::thread::id self = std::this_thread::get_id();
  // NULL is a legal argument, so it stands for a failed create only at the next launch.
  const std::optional<CallError> failed_buffer =
      std::exchange(state().failed_create.at(static_cast<std::size_t>(Type::buffer)), std::nullopt);
  for (cl_uint i = 0; i < kernel.arguments.size(); ++i) {
    Kernel::Argument& argument = kernel.arguments[i];
    const auto ignored = [&](const CallError& error, const char* how) {
      report_ignored(
          call, error,
          text("Kernel '{}' was then launched at {} with argument {} {}.", kernel.name, call.where(), i, how),
          {.kernel = kernel.name, .argument = static_cast<int>(i), .name = argument.name});
    };
    if (argument.buffer) check_argument(call, kernel, i, *argument.buffer);
    if (argument.refused) ignored(*argument.refused, "not set");
    if (argument.kind == ArgumentKind::null_buffer && failed_buffer) ignored(*failed_buffer, "NULL");
    if (argument.overwritten == self) report_shared(call, kernel, i);
    argument.setter = argument.overwritten = {};
  }
}

void set_stand_ins(Kernel& kernel, cl_kernel handle, Lock& lock) {
  for (cl_uint i = 0; i < kernel.arguments.size(); ++i) {
    cl_mem plain = kernel.arguments[i].buffer ? kernel.arguments[i].buffer->stand_in : nullptr;
    if (plain == nullptr) continue;
    kernel.arguments[i].value.assign(reinterpret_cast<const char*>(&plain), sizeof(cl_mem));
    ++kernel.version;
    lock.unlock();
    driver.clSetKernelArg(handle, i, sizeof(cl_mem), &plain);
    lock.lock();
  }
}

/// --sync: a fault then shows at the launch that made it.
void finish_now(Call& call, cl_command_queue queue) {
  {
    // The launch may depend on a user event that this very thread sets later.
    const Lock lock(state().mutex);
    if (state().dead) return;
    if (state().unset_user_events > 0)
      return report_gap("While a user event was unset, --sync could not wait after launches.");
  }
  // So may it on another queue that has not been flushed yet.
  for (cl_event event : call.waits) {
    if (auto* other = ask<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
      driver.clFlush(other);
  }
  Call finish("clFinish", Kind::wait);
  finish.see(queue);
  finish.begin();
  finish.end(driver.clFinish(queue), std::nullopt);
  Lock lock(state().mutex);
  inspect(lock, Urgency::complete);
}

/// `issue` launches the kernel that it is given: the program's own, or its checked twin.
template <class Issue>
cl_int launch(Call& call, cl_command_queue queue, cl_kernel handle, const Geometry& geometry, Issue issue) {
  const std::shared_ptr<Kernel> kernel = call.object<Kernel>(Type::kernel);
  if (!kernel || !call.queue || !geometry.valid()) return issue(handle);
  State& s = state();
  Lock lock(s.mutex);
  check_arguments(call, *kernel);
  if (s.any_stand_in) set_stand_ins(*kernel, handle, lock);
  check_limits(call, *kernel, handle, geometry, lock);
  const std::shared_ptr<CheckedKernel> checked =
      s.channel->bounds && !call.misused ? checked_twin(kernel, *call.queue, lock) : nullptr;
  const std::uint64_t number = ++s.slot->launches;
  call.launched = true;
  channel::Launch* recorded = record_launch(*call.queue, *kernel, geometry, number);
  lock.unlock();

  const bool ran_checked = checked && launch_checked(*checked, *kernel, number, issue);
  const cl_int code = ran_checked ? CL_SUCCESS : issue(handle);

  lock.lock();
  note_launch_result(call, *kernel, handle, geometry, code, lock);
  if (code != CL_SUCCESS) {
    if (recorded != nullptr && recorded->last == number) --recorded->last;
    return code;
  }
  call.queue->last_launch = number;
  kernel->largest_accepted = std::max(kernel->largest_accepted, geometry.group_size());
  if (checked) note_checked_launch(*checked, *kernel, ran_checked, call.queue, number);
  for (cl_uint i = 0; i < kernel->arguments.size(); ++i) {
    const std::shared_ptr<Buffer>& buffer = kernel->arguments[i].buffer;
    if (!buffer || !buffer->guard) continue;
    buffer->guard->note_launch(kernel, i, number);
    mark_for_inspection(buffer->guard, call.queue, number);
  }
  lock.unlock();
  if (s.channel->synchronous) finish_now(call, queue);
  return code;
}

}  // namespace

cl_int clEnqueueNDRangeKernel(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t* offset, const size_t* range, const size_t* group, cl_uint wait_count,
                              const cl_event* waits, cl_event* event) {
  return launch(call, queue, handle, {dimensions, offset, range, group}, [&](cl_kernel kernel) {
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range, group, wait_count, waits, event);
  });
}

cl_int clEnqueueTask(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  return launch(call, queue, handle, {1, nullptr, &one, &one},
                [&](cl_kernel kernel) { return driver.clEnqueueTask(queue, kernel, wait_count, waits, event); });
}

}  // namespace cldiag::layer::overrides
