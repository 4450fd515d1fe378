// --break: stops in the debugger, in the call that has led to the first finding. Only cldiag can tell whether events
// are a finding, and whether that is suppressed, so the layer asks it.
#include "cldiag/os/debugging.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

class Breakpoints final : public Observer {
 public:
  explicit Breakpoints(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }

  // The first is for a call that the driver may crash on, and the second comes after the wait for a launch.
  void before_call(Call& /*call*/) override {
    session_.defer([this] { stop_at_finding(); });
  }
  void after_call(Call& /*call*/) override {
    session_.defer([this] { stop_at_finding(); });
  }

 private:
  void wait_until(const std::function<bool()>& done) const {
    using namespace std::chrono_literals;
    while (!done() && platform::process_exists(session_.channel.supervisor)) std::this_thread::sleep_for(2ms);
  }

  void stop_at_finding() {
    if (!may_block()) return;
    protocol::Slot& slot = session_.slot();
    {
      const Session::Lock lock(session_);
      const std::uint64_t now = session_.reporter.suspicions();
      if (std::exchange(suspicions_, now) == now || stopped_ || slot.process == 0) return;
    }
    const std::uint32_t ticket = ++slot.stopping.asked;
    wait_until([&] { return slot.stopping.answered >= ticket; });
    if (slot.stop == protocol::Stop::no || stopped_.exchange(true)) return;
    if (slot.stop == protocol::Stop::wait_for_debugger) platform::admit_debugger();
    wait_until([&] { return slot.stop != protocol::Stop::wait_for_debugger || os::is_debugged(slot.process); });
    if (os::is_debugged(slot.process)) platform::stop_in_debugger();
    slot.stop = protocol::Stop::no;
  }

  Session& session_;
  std::uint64_t suspicions_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

std::unique_ptr<Observer> checks::breakpoints(Session& session) {
  return session.options.breaks ? std::make_unique<Breakpoints>(session) : nullptr;
}

}  // namespace cldiag::layer
