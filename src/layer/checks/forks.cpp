// Use of OpenCL in a forked child, whose parent had already used it.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

class Forks final : public Observer {
 public:
  explicit Forks(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }

  void before_call(Call& call) override {
    // A child's exit handlers release what it inherited, which does no harm that a user would see.
    if (!session_.forked_with_context() || call.kind == CallKind::query || call.kind == CallKind::release) return;
    call.misused = true;
    report(call, true);
  }

  /// A parent that only listed the platforms leaves some drivers usable, so here it takes a failure.
  void after_call(Call& call) override {
    const bool failed = call.code != CL_SUCCESS && (call.kind == CallKind::create || uses_queue(call.kind));
    if (session_.forked() && failed && call.refusal.rule == protocol::BrokenRule::Rule::unknown) report(call, false);
  }

 private:
  void report(const Call& call, bool parent_had_context) {
    if (session_.reporter.is_new<protocol::UsedAfterFork>())
      session_.reporter.report(call, protocol::UsedAfterFork{parent_had_context});
  }

  Session& session_;
};

}  // namespace

std::unique_ptr<Observer> checks::forks(Session& session) { return std::make_unique<Forks>(session); }

}  // namespace cldiag::layer
