// --sync: waits after each launch, so that a fault shows at the launch that made it.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

class SynchronousLaunches final : public Observer {
 public:
  explicit SynchronousLaunches(Session& session) : session_(session) {}

  void after_call(Call& call) override {
    if (!call.launch || call.code != CL_SUCCESS || !session_.device_usable()) return;
    if (!session_.may_await_commands()) return session_.reporter.report_gap(protocol::CoverageGap::Kind::cannot_wait);
    session_.flush_awaited(call);
    session_.defer([this, queue = call.queue->get()] { session_.finish(queue); });
  }

 private:
  Session& session_;
};

}  // namespace

std::unique_ptr<Observer> checks::synchronous_launches(Session& session) {
  return session.options.synchronous ? std::make_unique<SynchronousLaunches>(session) : nullptr;
}

}  // namespace cldiag::layer
