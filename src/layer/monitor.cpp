#include "monitor.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/lists.hpp"
#include "inspection.hpp"

namespace cldiag::layer {
namespace {

using namespace std::chrono_literals;

struct Wait {
  const char* call;
  Site site;
  std::shared_ptr<Queue> queue;
  std::vector<std::shared_ptr<Event>> events;
};

struct Monitor {
  std::vector<const Call*> waits;
  std::optional<Wait> polling;
  double last_poll = 0;
  std::condition_variable wake;
  bool last_look_wanted = false;
};

Monitor*& monitor() {
  static Monitor* instance = new Monitor;
  return instance;
}

const Event* unset_user_event(const Wait& wait) {
  std::vector<std::shared_ptr<Event>> candidates = wait.events;
  for (const std::shared_ptr<Event>& event : wait.events) append(candidates, event->user_events);
  if (wait.queue) append(candidates, wait.queue->user_events);
  const auto found = std::find_if(candidates.begin(), candidates.end(),
                                  [](const std::shared_ptr<Event>& event) { return event->unset; });
  return found == candidates.end() ? nullptr : found->get();
}

bool depends_on_unflushed(const Wait& wait, Lock& lock) {
  const auto unflushed = [](const Event& event) { return event.queue && event.submission > event.queue->flushed; };
  // A blocking call's own wait list, or a polled event: their handles are not the layer's to ask about.
  if (std::any_of(wait.events.begin(), wait.events.end(), [&](const auto& event) {
        return event->queue != wait.queue && unflushed(*event) && event->queue->last_launch <= event->queue->confirmed;
      }))
    return true;
  const std::shared_ptr<Queue> queue = wait.queue            ? wait.queue
                                       : wait.events.empty() ? nullptr
                                                             : wait.events.front()->queue;
  if (!queue || !queue->foreign || !unflushed(*queue->foreign)) return false;
  // Most drivers submit without a flush, and then a running kernel is what the program waits for.
  cl_event handle = std::exchange(queue->foreign_handle, nullptr);
  if (handle == nullptr) return false;
  lock.unlock();
  const auto status = ask<cl_int>(driver.clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS);
  driver.clReleaseEvent(handle);
  lock.lock();
  return status == CL_QUEUED;
}

void describe_stall(const Wait& wait, std::uint64_t beats, Lock& lock) {
  Act act = Act::running_kernel;
  std::string reason;
  if (const Event* event = unset_user_event(wait)) {
    act = Act::unset_user_event;
    reason = text("{} waits for the user event made at {}, which was never set.", wait.call,
                  event->made_at.empty() ? describe(event->site) : event->made_at);
  } else if (depends_on_unflushed(wait, lock)) {
    act = Act::unflushed_dependency;
    reason = text("{} waits for a command of another queue, and that queue was never flushed.", wait.call);
  }
  lock.unlock();
  const std::string site = describe(wait.site);
  lock.lock();
  channel::Stall& stall = state().slot->stall;
  stall.act = static_cast<std::int32_t>(act);
  stall.call.set(wait.call);
  stall.site.set(site);
  stall.reason.set(reason);
  stall.beats = beats;
  stall.active = 1;
}

[[noreturn]] void run_monitor() {
  Lock lock(state().mutex);
  Monitor& m = *monitor();
  channel::Slot& slot = *state().slot;
  for (std::uint64_t before = 0;;) {
    m.wake.wait_for(lock, 250ms);
    if (m.last_look_wanted) {
      inspect(lock, Urgency::everything);
      m.last_look_wanted = false;
      m.wake.notify_all();
    }
    const std::uint64_t beats = slot.record.beats;
    const bool moving = std::exchange(before, beats) != beats;
    if (m.polling && now_seconds() - m.last_poll > 2) m.polling.reset();
    if (moving || (m.waits.empty() && !m.polling)) {
      slot.stall.active = 0;
    } else if (slot.stall.active == 0) {
      const Call* call = m.waits.empty() ? nullptr : m.waits.front();
      describe_stall(call != nullptr ? Wait{call->name, call->site, call->queue, call->awaited} : Wait(*m.polling),
                     beats, lock);
    }
  }
}

}  // namespace

void start_monitor() {
  // The program's signals must go to the program's threads.
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  if (pthread_create(
          &thread, nullptr, [](void*) -> void* { run_monitor(); }, nullptr) == 0)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void begin_wait(const Call& call) { monitor()->waits.push_back(&call); }
void end_wait(const Call& call) { std::erase(monitor()->waits, &call); }

void note_polling(const Call& call, bool unfinished) {
  Monitor& m = *monitor();
  if (!unfinished) return m.polling.reset();
  m.last_poll = now_seconds();
  if (!m.polling || m.polling->events != call.awaited) m.polling = Wait{call.name, cheap_site(), nullptr, call.awaited};
}

void forget_waits() { monitor() = new Monitor; }

void inspect_before_exit() {
  State& s = state();
  // An exit from a signal handler or a callback may come in the middle of a call.
  if (calls_in_progress > 0) return;
  Lock lock(s.mutex);
  if (s.slot == nullptr || s.slot->unchecked == 0 || s.dead) return;
  Monitor& m = *monitor();
  m.last_look_wanted = true;
  m.wake.notify_all();
  m.wake.wait_for(lock, 2s, [&] { return !m.last_look_wanted; });
}

}  // namespace cldiag::layer
