// --capture: copies a launch's data before the driver gets the launch. Which launch a finding will name is known only
// afterwards, so without a chosen one it copies each, and drops the copy once that launch has ended well.
#include <cstdio>
#include <list>

#include "cldiag/os/patterns.hpp"
#include "layer/checks/capture/programs.hpp"
#include "layer/checks/capture/snapshot_file.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t most_snapshots = 16;
constexpr std::size_t most_accused = 4;

struct HeldSnapshot {
  std::shared_ptr<SnapshotFile> file;
  std::uint64_t launch = 0;
  std::shared_ptr<Queue> queue;
  std::uint64_t accusations = 0;  ///< The reporter's count when it was taken.
  bool kept = false;
};

class Captures final : public Observer {
 public:
  explicit Captures(Session& session)
      : session_(session), programs_(session), patterns_(words(session.options.kernel_patterns.get(), '\n')) {}

  void before_call(Call& call) override {
    if (!protocol::compiles(call.function)) return;
    const std::shared_ptr<Program> program = call.object<Program>();
    if (program && program->context)
      session_.defer(
          [this, source = program->source.lock(), context = program->context] { copy_build(source, *context); });
  }

  AtLaunch at_launch() const override { return AtLaunch::performs; }

  bool perform(Call& call) override {
    if (!call.launch || !call.queue->device || !call.queue->context || call.malformed_wait_list) return false;
    bool chosen = false;
    {
      const Session::Lock lock(session_);
      if (!is_selected(call.launch->kernel)) return false;
      chosen = ++selected_launches_ == options_.launch;
      if ((!chosen && !options_.follows_findings) || !session_.device_usable()) return false;
    }
    copy_launch(call, chosen);
    return false;
  }

  void after_call(Call& call) override {
    if (call.code != CL_SUCCESS) return;
    if (options_.follows_findings || selected_launches_ < options_.launch) written_.note(call);
    if (call.function == Function::clLinkProgram && !call.created.empty()) {
      const std::shared_ptr<const ProgramSource> source = static_cast<Program&>(*call.created.front()).source.lock();
      if (source && source->origin == ProgramOrigin::source)
        session_.defer([this, source] { programs_.of_source(source); });
    }
    if (!call.launch || call.launch->number != chosen_.launch || !chosen_.file || !session_.may_await_commands())
      return;
    session_.defer([this, file = std::exchange(chosen_.file, nullptr), queue = call.queue] {
      session_.finish(queue->get());
      if (const Session::Lock lock(session_); !session_.device_usable()) return;
      file->copy_outputs(*queue);
    });
  }

  void before_release(Call& /*call*/, Object& object) override { written_.forget(object); }

  void after_fork() override {
    held_.clear();
    chosen_ = {};
  }

 private:
  bool is_selected(const std::string& kernel) const {
    const auto matches = [&](const std::string& pattern) { return os::matches(pattern, kernel); };
    return patterns_.empty() || std::any_of(patterns_.begin(), patterns_.end(), matches);
  }

  std::string file_for(std::uint64_t launch) const {
    return protocol::snapshot_file(options_.folder.get(), platform::process_id(), launch);
  }

  /// A compiler that crashes leaves no launch to capture, and a build's callback may change the included files.
  void copy_build(const std::shared_ptr<const ProgramSource>& source, const Context& context) {
    if (!source || source->origin != ProgramOrigin::source || context.devices.empty()) return;
    const DeviceInfo& device = *context.devices.front();
    Description description;
    description.snapshot.capture = {{device.platform, device.name, device.driver}, programs_.of_source(source)};
    if (!options_.follows_findings) return;
    const SnapshotFile file(session_, file_for(0), std::move(description), false);
  }

  /// Drops what is no longer needed, and then the oldest that is not kept, until this many more bytes fit.
  bool make_room(std::uint64_t bytes) {
    std::size_t accused = 0;
    std::uint64_t used = 0;
    for (HeldSnapshot& held : held_) {
      held.kept = held.kept || (accused < most_accused && held.accusations != session_.reporter.accusations());
      accused += held.kept ? 1 : 0;
      used += held.file->size();
    }
    const auto is_full = [&] { return held_.size() >= most_snapshots || used + bytes > options_.limit; };
    for (auto held = held_.begin(); held != held_.end();) {
      const bool ended_well = held->launch <= held->queue->completed_launch && session_.inspections.waiting() == 0;
      if (held->kept || held->file->is_busy() || !(ended_well || is_full())) {
        ++held;
        continue;
      }
      used -= held->file->size();
      std::remove(held->file->path().c_str());
      held = held_.erase(held);
    }
    return !is_full();
  }

  void copy_launch(Call& call, bool chosen) {
    using protocol::CaptureSkipReason;
    Description description = describe_launch(session_, call, written_);
    protocol::Snapshot& snapshot = description.snapshot;
    snapshot.chosen = chosen;
    snapshot.capture.program = programs_.of_kernel(*call.kernel, *call.queue->device);
    if (snapshot.capture.program.inputs().empty() && snapshot.capture.program.binary.empty())
      snapshot.skip_reason = CaptureSkipReason::no_program;
    if (!call.arguments_known) snapshot.skip_reason = CaptureSkipReason::unsupported_argument;
    const std::uint64_t number = call.launch->number;
    const bool with_outputs = chosen && SnapshotFile::size_for(snapshot.capture, true) <= options_.limit;
    const std::uint64_t bytes = SnapshotFile::size_for(snapshot.capture, with_outputs);
    if (const Session::Lock lock(session_); bytes > options_.limit || !make_room(bytes)) {
      snapshot.skip_reason = CaptureSkipReason::too_large;
      if (!make_room(0)) return;
    }
    auto file = std::make_shared<SnapshotFile>(session_, file_for(number), description, with_outputs);
    if (!file->is_open()) {
      snapshot.skip_reason = CaptureSkipReason::no_room;
      file = std::make_shared<SnapshotFile>(session_, file_for(number), description, false);
    }
    const bool copies = snapshot.skip_reason == CaptureSkipReason::none;
    if (copies) call.extra_wait = file->copy_inputs(call);
    {
      const Session::Lock lock(session_);
      held_.push_back({file, number, call.queue, session_.reporter.accusations(), chosen});
      if (copies && with_outputs) chosen_ = held_.back();
      if (!call.extra_wait || !session_.may_await_commands()) return;
      session_.flush_awaited(call);
    }
    // A GPU that loses its context may lose the copies that it has not yet handed to the host.
    cl_event copied = call.extra_wait.get();
    session_.driver.clWaitForEvents(1, &copied);
    file->note_waited();
    call.extra_wait.reset();
  }

  Session& session_;
  const protocol::CaptureOptions& options_ = session_.options.capture;
  CapturedPrograms programs_;
  Lines patterns_;
  WrittenBytes written_{session_};
  std::uint64_t selected_launches_ = 0;
  std::list<HeldSnapshot> held_;
  HeldSnapshot chosen_;  ///< Until its outputs are copied.
};

}  // namespace

std::unique_ptr<Observer> checks::captures(Session& session) {
  return session.options.capture.folder.get().empty() ? nullptr : std::make_unique<Captures>(session);
}

}  // namespace cldiag::layer
