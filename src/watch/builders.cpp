#include "watch/builders.hpp"

#include <thread>
#include <utility>

#include "cldiag/base/log.hpp"
#include "cldiag/child/main.hpp"
#include "cldiag/child/record.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/protocol/codec.hpp"

namespace cldiag {
namespace {

using TrialStage = protocol::TrialMailbox::Stage;

constexpr double most_seconds_to_open = 15;
constexpr int most_failures_to_open = 3;

double limit_of(TrialStage stage, double build_limit) {
  // The layer gives a compilation at the first launch just as long.
  if (stage == TrialStage::making_binary) return 10 * build_limit;
  return stage == TrialStage::compiling ? build_limit : most_seconds_to_open;
}

/// Without a state folder, the run's own still serves its processes.
std::string open_build_cache(const std::string& run_folder) {
  const std::string state = os::state_folder();
  for (const std::string& folder : {state.empty() ? run_folder : state + "/cache", run_folder}) {
    if (os::make_folders(folder) && os::open_file(protocol::survived_builds_in(folder), "ab")) return folder;
  }
  return "";
}

}  // namespace

Builders::Builder::Builder(std::uint32_t its_number, std::uint64_t its_device)
    : number(its_number), device(its_device), record(sizeof(Record)) {}

Builders::Builders(protocol::Channel& channel, std::string channel_name, os::ProcessTree& tree)
    : channel_(channel), channel_name_(std::move(channel_name)), tree_(tree) {
  channel.options.trial_builds = !os::environment("CLDIAG_NO_TRIAL_BUILDS");
  if (channel.options.trial_builds) channel.options.build_cache.set(open_build_cache(channel.options.folder.get()));
}

protocol::TrialMailbox* Builders::request_of(const Builder& builder) const {
  for (protocol::Slot& slot : channel_.slots) {
    if (slot.trial.builder == builder.number) return &slot.trial;
  }
  return nullptr;
}

void Builders::start(Builder& builder, const protocol::TrialDevice& device) {
  os::Environment environment = device.environment;
  // A tracing layer of the user's would mix this process's calls into its output.
  environment["OPENCL_LAYERS"] = std::nullopt;
  // The driver's temporary files go with this folder, even if it crashes.
  environment[os::temporary_variable()] = channel_.options.folder.get();
  const os::Process& process = builder.process.emplace(
      Lines{os::executable_path(), std::string(child_argument), "try-builds", builder.record.name(),
            "channel=" + channel_name_, text("number={}", builder.number), text("device={}", builder.device),
            "own-platform=" + device.platform, "own-name=" + device.name, text("own-index={}", device.index),
            "driver=" + device.driver},
      environment);
  tree_.exclude(process.id());
  log::debug(text("started a builder for {}", device.name));
}

bool Builders::keep(Builder& builder, double elapsed) {
  if (!builder.process) return false;
  for (const std::string& line : words(builder.process->read(0), '\n')) log::debug(line);
  if (const protocol::TrialMailbox* busy = request_of(builder)) {
    const decltype(builder.work) work(busy, busy->taken, busy->stage);
    builder.seconds = std::exchange(builder.work, work) == work ? builder.seconds + elapsed : 0;
  } else {
    builder.seconds = 0;
  }
  const bool ended = builder.process->exit().has_value();
  if (!ended && builder.seconds <= limit_of(std::get<TrialStage>(builder.work), channel_.options.build_limit))
    return true;
  builder.process.reset();
  protocol::TrialMailbox* const left = request_of(builder);
  if (left == nullptr) return false;
  if (left->stage == TrialStage::not_begun) {
    log::debug("a builder could not open the device, so the checked form is built without a trial");
    failures_to_open_[builder.device] += ended ? 1 : most_failures_to_open;
  }
  if (!ended && protocol::is_in_compiler(left->stage)) left->stage = TrialStage::timed_out;
  left->answer();
  return false;
}

void Builders::assign(protocol::Slot& slot) {
  const std::uint64_t device = slot.trial.device;
  const auto is_idle = [&](const Builder& builder) { return request_of(builder) == nullptr; };
  const auto will_take_it = [&](const Builder& builder) { return builder.device == device && is_idle(builder); };
  if (std::ranges::any_of(builders_, will_take_it)) return;
  const bool can_open = failures_to_open_[device] < most_failures_to_open;
  if (can_open && builders_.size() >= std::clamp(std::thread::hardware_concurrency(), 2U, 16U)) {
    const auto idle = std::ranges::find_if(builders_, is_idle);
    if (idle == builders_.end()) return;
    builders_.erase(idle);
  }
  if (!slot.trial.take(++last_number_, device)) return;
  const std::optional<protocol::TrialBuild> trial = protocol::decode<protocol::TrialBuild>(
      os::read_file(channel_.trial_file(slot), protocol::largest_message).value_or(""));
  try {
    if (can_open && trial) return start(builders_.emplace_back(last_number_, device), trial->device);
  } catch (const std::runtime_error& failure) {
    log::debug(failure.what());  // The system has no process or memory to spare, which must not end the run.
  }
  slot.trial.answer();
}

void Builders::look_after(double elapsed) {
  builders_.remove_if([&](Builder& builder) { return !keep(builder, elapsed); });
  for (protocol::Slot& slot : channel_.slots) {
    if (slot.trial.is_waiting()) assign(slot);
    // A builder took it just as it was ended, or a stray write has landed here. It is then assigned again.
    if (const std::uint32_t number = slot.trial.builder;
        number != 0 && std::ranges::count(builders_, number, &Builder::number) == 0)
      slot.trial.builder = 0;
  }
}

}  // namespace cldiag
