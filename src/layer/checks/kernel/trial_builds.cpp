#include "layer/checks/kernel/trial_builds.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"
#include "layer/checks/kernel/driver_settings.hpp"
#include "layer/checks/kernel/kept_binaries.hpp"
#include "layer/checks/kernel/worker_client.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using TrialStage = protocol::TrialMailbox::Stage;

/// One form's place in the file of those that have survived. That is a table of hashes with a fixed size, in which a
/// new form replaces whatever had its place.
class SurvivedBuild {
 public:
  SurvivedBuild(const std::string& folder, std::uint64_t hash)
      : path_(protocol::survived_builds_in(folder)), hash_(hash) {}

  bool is_known() const {
    const os::File file = open();
    std::uint64_t saved = 0;
    return file && std::fread(&saved, sizeof saved, 1, file.get()) == 1 && saved == hash_;
  }

  void remember() const {
    if (const os::File file = open()) std::fwrite(&hash_, sizeof hash_, 1, file.get());
  }

 private:
  os::File open() const {
    constexpr std::uint64_t places = 65536;
    os::File file = os::open_file(path_, "r+b");
    if (file && std::fseek(file.get(), static_cast<long>(hash_ % places * sizeof hash_), SEEK_SET) != 0) file.reset();
    return file;
  }

  std::string path_;
  std::uint64_t hash_;
};

/// That of its parent for a sub-device.
std::uint32_t index_in_platform(const Driver& driver, const DeviceInfo& device) {
  std::array<cl_device_id, 256> all{};
  driver.clGetDeviceIDs(device.platform_handle, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
  cl_device_id wanted = device.handle;
  for (int depth = 0; depth < 8 && wanted != nullptr; ++depth) {
    if (const auto* found = std::ranges::find(all, wanted); found != all.end())
      return static_cast<std::uint32_t>(found - all.begin());
    wanted = ask<cl_device_id>(driver.clGetDeviceInfo, wanted, CL_DEVICE_PARENT_DEVICE);
  }
  return 0;
}

protocol::TrialDevice trial_device(const Driver& driver, const DeviceInfo& device) {
  return {device.platform, device.name, device.driver, index_in_platform(driver, device), driver_environment()};
}

std::uint64_t hash_of_device(const protocol::TrialDevice& device) {
  return std::hash<std::string>()(protocol::encode(protocol::TrialBuild{device}));
}

}  // namespace

TrialStage TrialBuilds::exchange(const protocol::TrialBuild& trial) {
  const std::lock_guard turn(mailbox_mutex_);
  protocol::Slot& slot = session_.slot();
  if (slot.process == 0 || !os::write_in_place(session_.channel.trial_file(slot), protocol::encode(trial)).empty())
    return TrialStage::not_begun;
  slot.trial.device = hash_of_device(trial.device);
  return await_answer(session_.channel, slot.trial.answered, ++slot.trial.asked) ? slot.trial.stage.load()
                                                                                 : TrialStage::not_begun;
}

std::optional<protocol::SkipReason> TrialBuilds::attempt(const DeviceInfo& device, const ProgramSource& source,
                                                         const protocol::Instrumented& plan) {
  using protocol::SkipReason;
  if (!session_.options.trial_builds) return std::nullopt;
  const SurvivedBuild survived(session_.options.build_cache.get(), hash_of_build(device, source));
  if (survived.is_known()) return std::nullopt;
  protocol::TrialBuild trial{trial_device(session_.driver, device), source};
  for (const protocol::KernelInterface& kernel : plan.kernels) trial.kernels.push_back(kernel.checked_name);
  // PoCL turns a kernel into loops over work-items, and those into machine code, only at its launch or when it is asked
  // for the binary. The launch repeats that work, so it is worth it only for the fragile part: splitting at barriers.
  trial.wants_binary = device.is_pocl() && device.cpu && plan.has_barriers;
  const TrialStage stage = exchange(trial);
  if (protocol::is_in_compiler(stage)) return SkipReason{SkipReason::Kind::compiler_crashed};
  if (stage == TrialStage::timed_out)
    return SkipReason{SkipReason::Kind::time_limit, duration_text(session_.options.build_limit)};
  if (stage == TrialStage::survived) survived.remember();
  return std::nullopt;
}

void TrialBuilds::note_build(const DeviceInfo& device, const ProgramSource& source, cl_program built) {
  if (const KeptBinary kept(session_, device, source); kept.count_build(built))
    exchange({trial_device(session_.driver, device), source, {}, true, kept.path(), kept.key()});
}

}  // namespace cldiag::layer
