// Launches that ask for more than the device takes, and other launches that the driver refuses.
#include "layer/checks/checks.hpp"
#include "layer/tracker/by_object.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using protocol::LaunchRejected;
using Reason = LaunchRejected::Reason;

struct KernelLimits {
  std::uint64_t measured_shape = 0;
  cl_ulong local_bytes = 0;
  std::size_t largest_group = 0;  ///< As the driver states it.
  std::uint64_t largest_accepted = 0;
  std::uint64_t last_accepted = 0;
};

struct Sizes {
  std::vector<std::uint64_t> global_size;
  std::vector<std::uint64_t> local_size;
};

bool group_divides(const Launch& launch) {
  for (std::size_t i = 0; i < launch.local_size.size(); ++i) {
    if (launch.local_size[i] == 0 || launch.global_size[i] % launch.local_size[i] != 0) return false;
  }
  return true;
}

bool has_buffers_of(const Launch& launch, const Launch& other) {
  const auto is_missing = [&](const Argument& wanted) {
    return wanted.allocation != 0 &&
           std::ranges::count(launch.arguments, wanted.allocation, &Argument::allocation) == 0;
  };
  return std::ranges::none_of(other.arguments, is_missing);
}

class LaunchLimits final : public Observer {
 public:
  explicit LaunchLimits(Session& session) : session_(session) {}

  bool observes(Function function) const override { return kind_of(function) == CallKind::launch; }

  /// A driver may crash on such a launch, so it is reported before it is issued.
  void before_call(Call& call) override {
    if (!call.launch || !call.queue->device || call.misused) return;
    const DeviceInfo& device = *call.queue->device;
    const Launch& launch = *call.launch;
    if (device.largest_group > 0 && launch.group_size() > device.largest_group)
      return reject(call, {Reason::group_above_device_limit, {}, 0, launch.group_size(), device.largest_group});
    Kernel* const kernel = call.kernel;
    KernelLimits& limits = kernels_[*kernel];
    if (std::exchange(limits.measured_shape, kernel->shape) == kernel->shape) return check_local_memory(call, limits);
    session_.defer([this, &call, kernel] { measure(call, *kernel); });
  }

  void after_call(Call& call) override {
    if (!call.launch || !call.queue->device) return;
    Kernel* const kernel = call.kernel;
    KernelLimits& limits = kernels_[*kernel];
    if (call.code != CL_SUCCESS) {
      if (!call.misused && !session_.tracker.device_lost()) explain_refusal(call, limits);
      if (call.launch_rejected && was_done_otherwise(*call.launch)) {
        accept(*kernel);
        call.misused = false;
      }
      return;
    }
    if (std::exchange(limits.last_accepted, call.launch->group_size()) != call.launch->group_size())
      accepted_work_[kernel->name] = {call.launch->global_size, call.launch->local_size};
    limits.largest_accepted = std::max(limits.largest_accepted, call.launch->group_size());
    // A program that tries again and gets through has handled the refusal. AMD's driver also takes a group above the
    // device's stated limit, if the kernel requires that size.
    if (rejected_.empty() || exceeds_local_memory(call, limits)) return;
    accept(*kernel);
    const std::optional<Launch> previous = std::exchange(just_rejected_, std::nullopt);
    if (previous && previous->kernel != kernel->name && has_buffers_of(*call.launch, *previous))
      session_.reporter.report(protocol::LaunchAccepted{previous->kernel, kernel->name});
  }

  void before_release(Call& /*call*/, Object& object) override { kernels_.forget(object); }

 private:
  /// A tuner tries larger and larger groups until they are refused.
  bool was_done_otherwise(const Launch& launch) const {
    const auto done = accepted_work_.find(launch.kernel);
    if (done == accepted_work_.end() || done->second.local_size == launch.local_size) return false;
    const Sizes& earlier = done->second;
    return earlier.global_size == launch.global_size ||
           (earlier.global_size == earlier.local_size && launch.global_size == launch.local_size);
  }

  void accept(const Kernel& kernel) {
    if (rejected_.erase(kernel.name) > 0) session_.reporter.report(protocol::LaunchAccepted{kernel.name});
  }

  void measure(Call& call, const Kernel& kernel) {
    const auto query = session_.driver.clGetKernelWorkGroupInfo;
    cl_device_id device = call.queue->device->handle;
    const auto reported = ask<cl_ulong>(query, kernel.get(), device, CL_KERNEL_LOCAL_MEM_SIZE);
    const auto largest_group = ask<std::size_t>(query, kernel.get(), device, CL_KERNEL_WORK_GROUP_SIZE);
    cl_ulong arguments = 0;
    for (const Argument& argument : call.launch->arguments)
      arguments += call.arguments_known && argument.kind == ArgumentKind::local ? argument.bytes : 0;
    const Session::Lock lock(session_);
    KernelLimits& limits = kernels_[kernel];
    // NVIDIA adds a few bytes of its own to the figure, and still launches a kernel that is at the limit.
    limits.local_bytes = std::max(arguments, reported - std::min<cl_ulong>(reported, 64));
    limits.largest_group = largest_group;
    check_local_memory(call, limits);
  }

  static bool exceeds_local_memory(const Call& call, const KernelLimits& limits) {
    return call.queue->device->local_bytes > 0 && limits.local_bytes > call.queue->device->local_bytes;
  }

  void check_local_memory(Call& call, const KernelLimits& limits) {
    if (exceeds_local_memory(call, limits))
      reject(call, {Reason::local_memory_above_limit, {}, 0, limits.local_bytes, call.queue->device->local_bytes});
  }

  void explain_refusal(Call& call, const KernelLimits& limits) {
    const cl_int code = call.code;
    const bool about_group = code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE;
    if (!about_group && code != CL_OUT_OF_RESOURCES) {
      const bool about_device = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                                code == CL_INVALID_COMMAND_QUEUE || code < CL_MAX_SIZE_RESTRICTION_EXCEEDED;
      if (!about_device) reject(call, {Reason::other, {}, code});
      return;
    }
    const std::uint64_t group = call.launch->group_size();
    // NVIDIA runs many groups above the kernel's stated limit, so a -5 after such a launch went through is not about
    // it.
    const bool over_limit =
        limits.largest_group > 0 && group > limits.largest_group && (about_group || group > limits.largest_accepted);
    if (!over_limit && !about_group) return;
    const Reason reason = about_group && !group_divides(*call.launch) ? Reason::group_does_not_divide
                          : over_limit                                ? Reason::group_above_kernel_limit
                                                                      : Reason::group_not_accepted;
    reject(call, {reason, {}, code, group, limits.largest_group});
  }

  void reject(Call& call, LaunchRejected event) {
    const Launch& launch = *call.launch;
    call.misused = true;
    call.launch_rejected = true;
    if (!rejected_.insert(launch.kernel).second) return;
    just_rejected_ = launch;
    event.launch = launch;
    event.refusal = call.refusal;
    session_.reporter.report(call, std::move(event));
  }

  Session& session_;
  ByObject<KernelLimits> kernels_;
  std::set<std::string> rejected_;              ///< The kernels whose last launch was rejected.
  std::optional<Launch> just_rejected_;         ///< Until the next launch that is accepted.
  std::map<std::string, Sizes> accepted_work_;  ///< Of each kernel, since its size of group last changed.
};

}  // namespace

std::unique_ptr<Observer> checks::launch_limits(Session& session) { return std::make_unique<LaunchLimits>(session); }

}  // namespace cldiag::layer
