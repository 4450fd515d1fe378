#include "inspection.hpp"

#include "cldiag/base/clock.hpp"
#include "deferred.hpp"
#include "journal.hpp"
#include "ring.hpp"

namespace cldiag::layer {
namespace {

// The first inspections are free, so that a small program's overrun is pinned to one launch. Only small launches
// get many of them: beside a kernel of a millisecond they would cost a tenth of the time.
constexpr std::size_t free_inspections = 16;
constexpr std::size_t free_small_inspections = 256;
constexpr std::uint64_t small_launch = 4096;
constexpr double share_of_time = 0.015;
constexpr std::size_t most_waiting = 4096;

struct Schedule {
  std::vector<std::shared_ptr<Inspectable>> waiting;
  std::size_t inspections = 0;  ///< One for each buffer, each time.
  double next_allowed = 0;
};

Schedule& schedule() {
  static Schedule* const instance = new Schedule;
  return *instance;
}

bool is_free() {
  if (latest_launch() == nullptr) return true;
  std::uint64_t items = 1;
  for (const std::uint64_t size : latest_launch()->range) items *= std::max<std::uint64_t>(size, 1);
  return schedule().inspections < (items <= small_launch ? free_small_inspections : free_inspections);
}

}  // namespace

void mark_for_inspection(const std::shared_ptr<Inspectable>& thing, const std::shared_ptr<Queue>& queue,
                         std::uint64_t launch) {
  std::vector<std::shared_ptr<Inspectable>>& waiting = schedule().waiting;
  if (!thing->queue) {
    // A program that never waits must not make the layer hold on to all that it has released.
    if (waiting.size() >= most_waiting && std::erase_if(waiting, [](const auto& one) { return one->urgent; }) > 0) {
      report_gap("Some buffers were released with no wait after their launch, and went unchecked.");
    }
    waiting.push_back(thing);
    state().slot->unchecked = waiting.size();
  }
  if (thing->queue != queue) thing->queue = queue;
  thing->last_launch = launch;
}

void inspect(Lock& lock, Urgency urgency) {
  State& s = state();
  Schedule& plan = schedule();
  // A driver may hold even the layer's own read back behind a command that waits for a user event.
  if (plan.waiting.empty() || s.dead || s.forked_with_context || s.unset_user_events > 0) return;
  const double began = now_seconds();
  const bool all =
      urgency > Urgency::rationed || (urgency == Urgency::rationed && (is_free() || began >= plan.next_allowed));
  std::vector<std::shared_ptr<Inspectable>> due;
  std::erase_if(plan.waiting, [&](const std::shared_ptr<Inspectable>& thing) {
    if ((!all && !thing->urgent) || (thing->last_launch > thing->queue->confirmed && urgency != Urgency::everything))
      return false;
    thing->queue.reset();
    due.push_back(thing);
    return true;
  });
  if (due.empty()) return;
  for (const std::shared_ptr<Inspectable>& thing : due) thing->inspect(lock);
  s.slot->unchecked = plan.waiting.size();
  if (all) plan.inspections += due.size();
  due.clear();
  run_deferred(lock);
  if (all) plan.next_allowed = began + (now_seconds() - began) / share_of_time;
}

}  // namespace cldiag::layer
