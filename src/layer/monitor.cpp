#include "monitor.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>

#include "cldiag/base/clock.hpp"
#include "inspection.hpp"
#include "stalls.hpp"

namespace cldiag::layer {
namespace {

using namespace std::chrono_literals;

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
