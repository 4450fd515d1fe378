// Hands each program's source to cldiag before the driver compiles it, so that it can be judged even after a crash.
#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/crash.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

class ProgramSources final : public Observer {
 public:
  explicit ProgramSources(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return compiles(function) || kind_of(function) == CallKind::launch;
  }

  bool observes_end(Function function) const override { return kind_of(function) == CallKind::build; }

  void before_call(Call& call) override {
    if (call.kind == CallKind::build) {
      builder_ = platform::thread_id();
      hand_over(call.object<Program>());
    }
    if (compiles(call.function)) {
      const std::shared_ptr<const ProgramSource> source = source_of(call.object<Program>());
      session_.slot().compiled_program = source ? source->number : 0;
    }
    // With kernel checks on, the rewriting finds recursion anyway.
    if (call.launch && !session_.options.checks.any() && call.launch->program) note_launch(*call.kernel, *call.launch);
  }

  void after_call(Call& call) override {
    if (call.kind != CallKind::build) return;
    builder_ = 0;
    if (!call.created.empty()) hand_over(std::static_pointer_cast<Program>(call.created.front()));
  }

  void on_timer() override {
    protocol::Slot& slot = session_.slot();
    const std::uint32_t ticket = slot.sampling.asked;
    if (slot.sampling.taken.exchange(ticket) == ticket) return;
    session_.defer([&slot, ticket, builder = builder_] {
      platform::sample_running_thread(slot.sample, builder);
      slot.sampling.answered = ticket;
    });
  }

 private:
  static std::shared_ptr<const ProgramSource> source_of(const std::shared_ptr<Program>& program) {
    return program ? program->source.lock() : nullptr;
  }

  void hand_over(const std::shared_ptr<Program>& program) {
    const std::shared_ptr<const ProgramSource> source = source_of(program);
    if (!source || source->origin != ProgramOrigin::source || session_.slot().process == 0) return;
    if (session_.options.folder.get().empty()) return;
    session_.defer([source, file = session_.channel.source_file(session_.slot(), source->number)] {
      os::write_in_place(file, protocol::encode(*source));
    });
  }

  void note_launch(Kernel& kernel, const Launch& launch) {
    if (std::exchange(kernel.is_announced, true) || launch.program->origin != ProgramOrigin::source) return;
    if (session_.reporter.is_new<protocol::FirstLaunch>(text("{} {}", launch.program_number, launch.kernel)))
      session_.reporter.report(protocol::FirstLaunch{
          {.number = launch.number, .kernel = launch.kernel, .program_number = launch.program_number}});
  }

  Session& session_;
  std::int64_t builder_ = 0;  ///< The thread that is in a build.
};

}  // namespace

std::unique_ptr<Observer> checks::program_sources(Session& session) {
  return std::make_unique<ProgramSources>(session);
}

}  // namespace cldiag::layer
