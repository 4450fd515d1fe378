#include "layer/checks/kernel/device_limits.hpp"

#include "layer/checks/kernel/shadows.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {

std::optional<TrialRun> DeviceLimits::start_trial(Attempt& attempt) {
  if (!attempt.form.program->plan.repeatable || !pacing_.await_turn(attempt.call)) return std::nullopt;
  session_.announce_launch(attempt.call);
  return TrialRun::prepare(session_, attempt.call, attempt.form.program->plan, *attempt.interface, attempt.settings);
}

std::optional<double> DeviceLimits::time_original(Attempt& attempt) {
  const Driver& driver = session_.driver;
  std::optional<TrialRun> trial = start_trial(attempt);
  if (!trial) return std::nullopt;
  auto* const program = ask<cl_program>(driver.clGetKernelInfo, attempt.kernel.get(), CL_KERNEL_PROGRAM);
  const Owned<cl_kernel> original = own(session_, driver.clCreateKernel(program, attempt.kernel.name.c_str(), nullptr));
  if (!original || !copy_arguments(driver, original.get(), trial->launch(), attempt.settings)) return std::nullopt;
  Preamble preamble(session_, *attempt.call.queue);
  const std::optional<double> seconds = trial->run(original.get(), preamble);
  if (trial->failed()) attempt.skip_reason = {protocol::SkipReason::Kind::failed_trial_run};
  return seconds;
}

std::optional<double> DeviceLimits::time_settled(Attempt& attempt) {
  const std::optional<double> seconds = time_original(attempt);
  // The first run of a kernel can include its compilation.
  const bool doubtful = seconds && !Pacing::allows(attempt.form, *seconds) &&
                        (!attempt.form.program->was_timed.exchange(true) || *seconds < 0.01);
  return doubtful ? time_original(attempt) : seconds;
}

std::uint32_t DeviceLimits::most_registers(const Launch& launch) {
  const Session::Lock lock(session_);
  if (registers_.empty()) return 0;
  const auto found = registers_.find({launch.program_number, launch.kernel, launch.group_size()});
  return found != registers_.end() ? found->second : 0;
}

bool DeviceLimits::limit_registers(Attempt& attempt) {
  const Launch& launch = attempt.launch();
  const DeviceInfo& device = *attempt.call.queue->device;
  // Registers are given out in eights, and to four warps at a time.
  const std::uint64_t items = (launch.group_size() + 127) / 128 * 128;
  if (items == 0 || !device.has_extension("cl_nv_compiler_options")) return false;
  const auto most = static_cast<std::uint32_t>(
      ask<cl_uint>(session_.driver.clGetDeviceInfo, device.handle, CL_DEVICE_REGISTERS_PER_BLOCK_NV) / items / 8 * 8);
  const std::tuple key(launch.program_number, launch.kernel, launch.group_size());
  if (const Session::Lock lock(session_); most == 0 || most >= 255 || !registers_.try_emplace(key, 0).second)
    return false;
  // If the original has too many registers as well, the program must get that error. No query tells.
  if (!time_original(attempt)) return false;
  const Session::Lock lock(session_);
  registers_[key] = most;
  return true;
}

bool DeviceLimits::is_safe_by_its_source(Attempt& attempt) {
  const std::optional<double> share =
      attempt.form.program->program ? pacing_.safe_share(attempt.call, attempt.form) : 1;
  attempt.share = share.value_or(1);
  return share.has_value();
}

bool DeviceLimits::keeps_all_rounds(Attempt& attempt) {
  constexpr double most_rounds = 60000;
  if (attempt.form.work && attempt.form.work->rounds < most_rounds) return true;
  const CheckedProgram& checked = *attempt.form.program;
  std::optional<TrialRun> trial = start_trial(attempt);
  const std::shared_ptr<_cl_mem> record = trial ? checked.spare_record(attempt.call.queue->context) : nullptr;
  if (!record) return false;
  const Owned<cl_kernel> kernel =
      own(session_,
          session_.driver.clCreateKernel(checked.program.get(), attempt.interface->checked_name.c_str(), nullptr));
  Scratch scratch;
  Preamble preamble(session_, *attempt.call.queue);
  const LaunchShadows shadows = prepare_shadows(attempt.call, attempt.launch(), checked.plan, *attempt.interface,
                                                ArgumentStates(attempt.states.size()), definedness_, scratch, preamble);
  return kernel && copy_arguments(session_.driver, kernel.get(), trial->launch(), attempt.settings) &&
         set_hidden_arguments(session_.driver, kernel.get(), trial->launch(), attempt.settings, *attempt.interface,
                              record.get(), shadows) &&
         trial->run(kernel.get(), preamble) && !checked.has_cut_loops(record.get());
}

}  // namespace cldiag::layer
