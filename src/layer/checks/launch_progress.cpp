// For --timeout: a wait for many launches is moving as long as one of them ends now and then.
#include <deque>

#include "layer/checks/checks.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

/// The events of evenly spaced launches of one queue, the oldest first.
struct Milestones {
  std::deque<std::pair<std::uint64_t, std::shared_ptr<_cl_event>>> events;
  std::uint64_t launches = 0;
  std::uint64_t spacing = 1;

  void add(std::uint64_t launch, std::shared_ptr<_cl_event> event) {
    constexpr std::size_t most_events = 1024;
    events.emplace_back(launch, std::move(event));
    if (events.size() < most_events) return;
    for (std::size_t i = 0; i < most_events / 2; ++i) events[i] = std::move(events[2 * i + 1]);
    events.resize(most_events / 2);
    spacing *= 2;
  }

  void drop_up_to(std::uint64_t launch) {
    while (!events.empty() && events.front().first <= launch) events.pop_front();
    if (events.empty()) spacing = 1;
  }
};

class LaunchProgress final : public Observer {
 public:
  explicit LaunchProgress(Session& session) : session_(session) {}

  void before_call(Call& call) override {
    if (!call.launch || call.misused || !session_.device_usable()) return;
    Milestones& own_queue = queues_[call.queue->id];
    own_queue.drop_up_to(call.queue->completed_launch);
    call.wants_event = ++own_queue.launches % own_queue.spacing == 0;
  }

  void after_call(Call& call) override {
    if (!call.wants_event || call.code != CL_SUCCESS || *call.driver_event() == nullptr) return;
    session_.defer([this, event = *call.driver_event(), is_programs = call.event != nullptr, queue = call.queue,
                    launch = call.launch->number] {
      if (is_programs && session_.driver.clRetainEvent(event) != CL_SUCCESS) return;
      const Session::Lock lock(session_);
      queues_[queue->id].add(launch, own(session_, event));
    });
  }

  void before_release(Call& /*call*/, Object& object) override {
    if (object.type == ObjectType::queue) queues_.erase(object.id);
  }

  void on_timer() override {
    if (session_.slot().stalled_at != session_.slot().progress || !session_.device_usable()) return;
    for (const auto& [queue, milestones] : queues_) {
      if (!milestones.events.empty()) session_.defer([this, id = queue, copy = milestones] { note_ended(id, copy); });
    }
  }

 private:
  void note_ended(std::uint64_t queue, const Milestones& milestones) {
    std::uint64_t ended = 0;
    for (const auto& [launch, event] : milestones.events) {
      if (ask<cl_int>(session_.driver.clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
        break;
      ended = launch;
    }
    const Session::Lock lock(session_);
    if (ended == 0 || !queues_.contains(queue)) return;
    queues_[queue].drop_up_to(ended);
    ++session_.slot().progress;
  }

  Session& session_;
  std::map<std::uint64_t, Milestones> queues_;
};

}  // namespace

std::unique_ptr<Observer> checks::launch_progress(Session& session) {
  return session.options.has_timeout ? std::make_unique<LaunchProgress>(session) : nullptr;
}

}  // namespace cldiag::layer
