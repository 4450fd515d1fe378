#include "shadow.hpp"

#include <fnmatch.h>

#include <functional>

#include "cldiag/layer/message.hpp"
#include "deferred.hpp"
#include "journal.hpp"
#include "own_work.hpp"

namespace cldiag::layer {
namespace {

using channel::Hit;

void report_unchecked(const Kernel& kernel, const std::string& reason) {
  if (first_time(text("unchecked {} {}", kernel.name, reason))) journal({"unchecked", kernel.name, 0, reason});
}

bool is_chosen(const std::string& name) {
  const Lines patterns = words(state().channel->kernel_filter.get(), '\n');
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
         });
}

/// Called without the lock.
std::shared_ptr<Shadow> shadow_of(Program& program, const std::shared_ptr<Context>& context, const DeviceInfo& device) {
  const std::lock_guard building(program.shadow_mutex);
  std::shared_ptr<Shadow>& shadow = program.shadows[device.handle];
  if (shadow) return shadow;
  shadow = std::make_shared<Shadow>(context);
  {
    Lock lock(state().mutex);
    ++context->users;
    shadow->reader = own_queue(*context, device.handle, lock);
  }
  if (shadow->reader == nullptr) shadow->problem = "the driver gave cldiag no queue";
  if (shadow->reader != nullptr) build_shadow(*shadow, program, device);
  return shadow;
}

/// All ones stands for memory of unknown extent.
cl_ulong extent_of(const Kernel::Argument& argument) {
  if (argument.buffer) return argument.buffer->size;
  if (argument.kind == ArgumentKind::local) return argument.size;
  const bool null =
      argument.kind == ArgumentKind::null_buffer || argument.value.find_first_not_of('\0') == std::string::npos;
  return null ? 0 : ~cl_ulong{0};
}

bool copy_arguments(const CheckedKernel& checked, const std::vector<Kernel::Argument>& arguments) {
  auto hidden = static_cast<cl_uint>(arguments.size());
  bool taken = driver.clSetKernelArg(checked.handle, hidden, sizeof(cl_mem), &checked.shadow->record) == CL_SUCCESS;
  hidden += 2;  // past the launch's number
  for (cl_uint i = 0; taken && i < arguments.size(); ++i) {
    const Kernel::Argument& argument = arguments[i];
    if (argument.kind == ArgumentKind::unset || (argument.buffer && argument.buffer->references == 0)) return false;
    const void* value = argument.value.empty() ? nullptr : argument.value.data();
    taken = (argument.kind == ArgumentKind::shared_pointer
                 ? driver.clSetKernelArgSVMPointer(checked.handle, i, *static_cast<void* const*>(value))
                 : driver.clSetKernelArg(checked.handle, i, argument.size, value)) == CL_SUCCESS;
    const cl_ulong extent = extent_of(argument);
    if (taken && checked.pointers[i] == 'p')
      taken = driver.clSetKernelArg(checked.handle, hidden++, sizeof extent, &extent) == CL_SUCCESS;
  }
  return taken;
}

}  // namespace

Shadow::~Shadow() { leave_context(context, record, program); }

void Shadow::inspect(Lock& lock) {
  using Words = decltype(Hit::words);

  std::vector<Words> rows(1);
  const auto read = [&] {
    return driver.clEnqueueReadBuffer(reader, record, CL_TRUE, 2 * channel::scratch_bytes, rows.size() * sizeof(Words),
                                      rows.data(), 0, nullptr, nullptr) == CL_SUCCESS;
  };
  lock.unlock();
  bool news = read() && rows[0][Hit::order] > 0;
  if (news) rows.resize(sites + 1);
  news = news && read();
  lock.lock();
  if (!news) return;

  channel::Slot& slot = *state().slot;
  for (std::uint32_t site = 0; site < sites; ++site) {
    if (rows[site + 1][Hit::order] == 0) continue;
    Hit* const end = slot.hits.data() + slot.hit_count;
    Hit* const hit =
        std::find_if(slot.hits.data(), end, [&](const Hit& one) { return one.program == number && one.site == site; });
    if (hit == end && slot.hit_count == slot.hits.size())
      return report_gap("There were more faulty sites than the report holds.");
    *hit = {number, site, rows[site + 1]};
    if (hit == end && slot.hit_count++ == 0) journal({"hits"});
  }
}

CheckedKernel::~CheckedKernel() {
  if (handle != nullptr) defer([kernel = handle] { driver.clReleaseKernel(kernel); });
}

std::shared_ptr<CheckedKernel> checked_twin(const std::shared_ptr<Kernel>& kernel, const Queue& queue, Lock& lock) {
  const auto without = [&](const std::string& reason) {
    report_unchecked(*kernel, reason);
    return nullptr;
  };
  if (state().dead || state().forked_with_context) return nullptr;
  if (kernel->has_exec_info) return without("it uses clSetKernelExecInfo");
  if (queue.device == nullptr || !kernel->program || !kernel->context)
    return without("an extension function made its program");
  if (const auto known = kernel->checked.find(queue.device->handle); known != kernel->checked.end())
    return known->second;
  const auto remember_unchecked = [&](const std::string& reason) {
    return kernel->checked[queue.device->handle] = without(reason);
  };
  if (!is_chosen(kernel->name)) return remember_unchecked("--kernel does not name it");
  if (kernel->program->units.empty()) return remember_unchecked(kernel->program->origin);

  const std::shared_ptr<Program> program = kernel->program;
  const auto checked = std::make_shared<CheckedKernel>();
  lock.unlock();
  checked->device = queue.device;
  checked->shadow = shadow_of(*program, kernel->context, *queue.device);
  const Shadow& shadow = *checked->shadow;
  if (shadow.problem.empty()) checked->handle = driver.clCreateKernel(shadow.program, kernel->name.c_str(), nullptr);
  lock.lock();
  if (!shadow.problem.empty()) return remember_unchecked(shadow.problem);
  if (shadow.pointers.contains(kernel->name)) checked->pointers = shadow.pointers.at(kernel->name);
  if (checked->handle == nullptr || checked->pointers.size() != kernel->arguments.size())
    return remember_unchecked("Clang saw another signature for it than the driver");
  return kernel->checked.try_emplace(queue.device->handle, checked).first->second;
}

bool launch_checked(CheckedKernel& checked, Kernel& kernel, std::uint64_t number,
                    const std::function<cl_int(cl_kernel)>& issue) {
  // Threads may launch one kernel at the same time, but the twin's arguments change with each launch.
  const std::lock_guard turn(kernel.checked_mutex);
  Lock lock(state().mutex);
  const bool changed = std::exchange(checked.version, kernel.version) != kernel.version;
  const bool reshaped = std::exchange(checked.shape, kernel.shape) != kernel.shape;
  const std::vector<Kernel::Argument> arguments = changed ? kernel.arguments : std::vector<Kernel::Argument>();
  const auto count = static_cast<cl_uint>(kernel.arguments.size());
  lock.unlock();
  if (changed && !copy_arguments(checked, arguments)) {
    checked.version = checked.shape = 0;
    return false;
  }
  // The twin needs a little more local memory, and PoCL aborts where there is too little.
  if (reshaped)
    checked.fits = ask<cl_ulong>(driver.clGetKernelWorkGroupInfo, checked.handle, checked.device->handle,
                                 CL_KERNEL_LOCAL_MEM_SIZE) <= checked.device->local_bytes;
  const auto launch = static_cast<cl_uint>(number);
  return checked.fits && driver.clSetKernelArg(checked.handle, count + 1, sizeof launch, &launch) == CL_SUCCESS &&
         issue(checked.handle) == CL_SUCCESS;
}

void note_checked_launch(CheckedKernel& checked, const Kernel& kernel, bool ran_checked,
                         const std::shared_ptr<Queue>& queue, std::uint64_t number) {
  if (!ran_checked)
    return report_unchecked(kernel, "its checked form is beyond the device's arguments, registers or local memory");
  mark_for_inspection(checked.shadow, queue, number);
  if (!std::exchange(checked.announced, true) &&
      first_time(text("checked {} {}", checked.shadow->number, kernel.name))) {
    journal({"checked", kernel.name, static_cast<double>(checked.shadow->number)});
  }
}

void release_checked(Kernel& kernel) {
  kernel.checked.clear();
  kernel.program.reset();
  kernel.arguments.clear();
}

}  // namespace cldiag::layer
