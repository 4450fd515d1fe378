#include "layer/session/errands.hpp"

#include <thread>

#include "cldiag/base/clock.hpp"
#include "layer/platform/crash.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {

using namespace std::chrono_literals;

bool may_block() { return !platform::this_thread().in_callback; }

void Errands::run(State& state) {
  constexpr int most_idle_rounds = 100;
  for (int idle = 0;; ++idle) {
    std::function<void()> work;
    {
      const std::scoped_lock lock(state.mutex);
      state.busy = !state.waiting.empty() && !state.closed;
      state.has_thread = state.busy || idle < most_idle_rounds;
      if (!state.has_thread) return;
      if (state.busy) {
        work = std::move(state.waiting.front());
        state.waiting.pop_front();
        idle = 0;
      }
    }
    // A driver may hold a lock while it waits for its callback's thread, and the callback may need that lock next.
    for (const double until = now_seconds() + 1; work && running_callbacks > 0 && now_seconds() < until;)
      std::this_thread::sleep_for(1ms);
    work ? work() : std::this_thread::sleep_for(1ms);
  }
}

void Errands::add(std::function<void()> work) {
  const std::scoped_lock lock(state_->mutex);
  state_->waiting.push_back(std::move(work));
  if (!state_->has_thread && !state_->closed)
    state_->has_thread = platform::start_thread([state = state_] { run(*state); });
}

bool Errands::wait(double seconds) const {
  const auto is_idle = [&] {
    const std::scoped_lock lock(state_->mutex);
    return !state_->busy && (state_->waiting.empty() || state_->closed);
  };
  for (const double until = now_seconds() + seconds; !is_idle(); std::this_thread::sleep_for(1ms)) {
    if (now_seconds() > until) return false;
  }
  return true;
}

void Errands::close() {
  const std::scoped_lock lock(state_->mutex);
  state_->closed = true;
}

void Errands::forget() {
  state_ = new State;
  running_callbacks = 0;
}

}  // namespace cldiag::layer
