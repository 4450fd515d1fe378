// Reports each error once, and tells a failure from a refusal that a correct program may well meet.
#include "cldiag/base/clock.hpp"
#include "cldiag/base/codes.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/crash.hpp"

namespace cldiag::layer {
namespace {

class Failures final : public Observer {
 public:
  explicit Failures(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }
  bool observes_start(Function /*function*/) const override { return false; }

  void after_call(Call& call) override {
    // By now the driver has installed its own handlers.
    if (call.result_type == ObjectType::context && call.result != nullptr) platform::catch_crashes();
    if (call.code != CL_SUCCESS) return report(call, call.code, is_failure(call));
    // Polling is a wait too, and a negative status is its error.
    if (call.polled_status.value_or(0) < 0 && call.awaited.front()->queue && !session_.tracker.user_event_failed())
      report(call, *call.polled_status, true);
  }

 private:
  bool is_failure(const Call& call) const {
    const cl_int error = call.code;
    if (call.launch_rejected) return false;
    if (error == code::nvidia_fault || error == code::intel_hang || error == CL_PLATFORM_NOT_FOUND_KHR) return true;
    if (!uses_queue(call.kind)) return false;
    if (error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return !session_.tracker.user_event_failed();
    return error == CL_INVALID_COMMAND_QUEUE || error == CL_OUT_OF_RESOURCES ||
           error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY ||
           (call.kind == CallKind::wait && call.queue);
  }

  void report(const Call& call, cl_int error, bool failure) {
    Reporter& reporter = session_.reporter;
    if (failure && !call.misused && error != CL_MEM_OBJECT_ALLOCATION_FAILURE) session_.tracker.lose_device();
    if (failure && reporter.is_new<protocol::FirstFailure>()) {
      const double now = now_seconds();
      reporter.report(protocol::FirstFailure{now, call.blocking ? now - call.began : 0, session_.tracker.commands(),
                                             session_.slot().calls.last_calls()});
    }
    // The same code can be a refusal that the program handles, and later the failure.
    const bool survivable = !failure && !call.misused;
    const std::string kernel = call.launch_rejected ? call.launch->kernel : "";
    if (!reporter.is_new<protocol::CallFailed>(text("{} {} {} {}", name_of(call.function), error, survivable, kernel)))
      return;
    const protocol::CallFailed event{error, survivable, call.refusal, kernel};
    // Programs ask for many properties that devices lack, and where they did is of no interest.
    call.kind == CallKind::query && !failure ? reporter.report(event, {}, call.function) : reporter.report(call, event);
  }

  Session& session_;
};

}  // namespace

std::unique_ptr<Observer> checks::failures(Session& session) { return std::make_unique<Failures>(session); }

}  // namespace cldiag::layer
