#include "deferred.hpp"

namespace cldiag::layer {
namespace {

struct Deferred {
  std::mutex mutex;
  std::vector<std::function<void()>> actions;
  std::atomic<bool> any{false};
};

Deferred& deferred() {
  static Deferred* const instance = new Deferred;
  return *instance;
}

}  // namespace

void defer(std::function<void()> action) {
  const std::lock_guard lock(deferred().mutex);
  deferred().actions.push_back(std::move(action));
  deferred().any = true;
}

void run_deferred(Lock& lock) {
  Deferred& waiting = deferred();
  while (waiting.any && !state().forked_with_context) {
    std::vector<std::function<void()>> actions;
    {
      const std::lock_guard own(waiting.mutex);
      actions.swap(waiting.actions);
      waiting.any = false;
    }
    lock.unlock();
    for (const std::function<void()>& action : actions) action();
    lock.lock();
  }
}

}  // namespace cldiag::layer
