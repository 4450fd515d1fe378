// Says what a wait depends on, once nothing has moved during it.
#include "cldiag/base/clock.hpp"
#include "cldiag/base/lists.hpp"
#include "layer/checks/checks.hpp"
#include "layer/platform/process.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using Blocker = protocol::WaitStalled::Blocker;

struct Wait {
  Function function;
  platform::CallSite site;
  std::shared_ptr<Queue> queue;
  Events events;
};

/// An event of another queue that was not flushed when a command began to wait for it.
struct ForeignEvent {
  std::shared_ptr<Event> event;
  std::shared_ptr<_cl_event> retained;
};

std::shared_ptr<Queue> queue_of(const Wait& wait) {
  return wait.queue || wait.events.empty() ? wait.queue : wait.events.front()->queue;
}

bool is_unflushed(const Event& event) { return event.queue && event.position > event.queue->flushed; }

std::shared_ptr<Event> unset_user_event(const Wait& wait) {
  Events candidates = wait.events;
  for (const std::shared_ptr<Event>& event : wait.events) append(candidates, event->user_events);
  if (wait.queue) append(candidates, wait.queue->user_events);
  const auto found = std::find_if(candidates.begin(), candidates.end(), [](const auto& event) { return event->unset; });
  return found == candidates.end() ? nullptr : *found;
}

bool waits_for_unflushed(const Wait& wait) {
  return std::any_of(wait.events.begin(), wait.events.end(), [&](const std::shared_ptr<Event>& event) {
    return event->queue != wait.queue && is_unflushed(*event) &&
           event->queue->last_launch <= event->queue->completed_launch;
  });
}

class Stalls final : public Observer {
 public:
  explicit Stalls(Session& session) : session_(session) {}

  void before_call(Call& call) override {
    if (may_stall(call)) waits_.emplace_back(&call, platform::cheap_site());
  }

  void after_call(Call& call) override {
    if (may_stall(call)) std::erase_if(waits_, [&](const auto& wait) { return wait.first == &call; });
    has_callbacks_ = has_callbacks_ || call.function == Function::clSetEventCallback ||
                     call.function == Function::clEnqueueNativeKernel;
    if (call.polled_status) note_poll(call);
    if (call.enqueues() && call.queue && !call.blocking && call.code == CL_SUCCESS) keep_foreign_event(call);
  }

  void before_release(Call& /*call*/, Object& object) override {
    if (object.type == ObjectType::queue) foreign_events_.erase(object.id);
  }

  void on_timer() override {
    protocol::Slot& slot = session_.slot();
    const std::uint64_t progress = slot.progress;
    const bool moving = std::exchange(progress_before_, progress) != progress;
    if (polling_ && now_seconds() - last_poll_ > 2) polling_.reset();
    if (moving || (waits_.empty() && !polling_)) {
      slot.stalled_at = 0;
    } else if (slot.stalled_at != progress && waits_.empty()) {
      examine(*polling_, progress);
    } else if (slot.stalled_at != progress) {
      const auto& [call, site] = waits_.front();
      examine({call->function, site, call->queue, call->awaited}, progress);
    }
  }

  void after_fork() override {
    waits_.clear();
    polling_.reset();
  }

 private:
  /// A launch waits while its data is captured, and while its trial run or one of its parts runs.
  bool may_stall(const Call& call) const {
    return call.blocking || protocol::compiles(call.function) ||
           (call.launch && (session_.options.capture.limit > 0 || session_.options.checks.any()));
  }

  void note_poll(const Call& call) {
    if (*call.polled_status <= CL_COMPLETE) return polling_.reset();
    last_poll_ = now_seconds();
    if (!polling_ || polling_->events != call.awaited)
      polling_ = Wait{call.function, platform::cheap_site(), nullptr, call.awaited};
  }

  /// Only the driver knows whether it submitted the other queue's command anyway, so the event is kept for asking.
  void keep_foreign_event(const Call& call) {
    for (const std::shared_ptr<Event>& event : call.awaited) {
      if (event->references == 0 || event->queue == call.queue || !is_unflushed(*event)) continue;
      session_.defer([this, event, queue = call.queue->id] {
        if (session_.driver.clRetainEvent(event->get()) != CL_SUCCESS) return;
        const Session::Lock lock(session_);
        foreign_events_[queue] = {event, own(session_, event->get())};
      });
    }
  }

  void examine(const Wait& wait, std::uint64_t progress) {
    if (const std::shared_ptr<Event> event = unset_user_event(wait))
      return report(wait, Blocker::user_event, progress, {{protocol::Role::creation, event->created_at}});
    if (waits_for_unflushed(wait)) return report(wait, Blocker::unflushed_queue, progress, {});
    const std::shared_ptr<Queue> queue = queue_of(wait);
    const auto foreign = foreign_events_.find(queue ? queue->id : 0);
    if (foreign == foreign_events_.end() || !is_unflushed(*foreign->second.event))
      return report(wait, Blocker::unknown, progress, {});
    // Most drivers submit without a flush, and then a running kernel is what the program waits for.
    session_.defer([this, wait, progress, event = foreign->second.retained] {
      const auto status = ask<cl_int>(session_.driver.clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
      const Session::Lock lock(session_);
      report(wait, status == CL_QUEUED ? Blocker::unflushed_queue : Blocker::unknown, progress, {});
    });
  }

  void report(const Wait& wait, Blocker blocker, std::uint64_t progress, std::vector<RelatedSite> sites) {
    sites.insert(sites.begin(), {protocol::Role::call, wait.site});
    const bool may_be_lifted =
        blocker != Blocker::unknown && (has_callbacks_ || waits_.empty() || platform::may_have_several_threads());
    const std::shared_ptr<Queue> queue = queue_of(wait);
    session_.reporter.report(protocol::WaitStalled{blocker, may_be_lifted, has_callbacks_, queue && !queue->in_order},
                             sites, wait.function);
    session_.slot().stalled_at = progress;
  }

  Session& session_;
  std::vector<std::pair<const Call*, platform::CallSite>> waits_;
  std::optional<Wait> polling_;
  double last_poll_ = 0;
  bool has_callbacks_ = false;
  std::uint64_t progress_before_ = 0;
  std::map<std::uint64_t, ForeignEvent> foreign_events_;  ///< The latest of each queue.
};

}  // namespace

std::unique_ptr<Observer> checks::stalls(Session& session) { return std::make_unique<Stalls>(session); }

}  // namespace cldiag::layer
