#include "ordering.hpp"

#include "cldiag/base/lists.hpp"
#include "growth.hpp"

namespace cldiag::layer {
namespace {

using Events = std::vector<std::shared_ptr<Event>>;

void add_unset(Events& to, const Events& from) {
  for (const std::shared_ptr<Event>& event : from) {
    if (event->unset && to.size() < 8 && !is_among(event, to)) to.push_back(event);
  }
}

Events user_events_behind(const Call& call) {
  Events found;
  if (state().unset_user_events == 0) return found;
  if (call.queue->in_order) add_unset(found, call.queue->user_events);
  for (const std::shared_ptr<Event>& event : call.awaited) {
    add_unset(found, {event});
    add_unset(found, event->user_events);
  }
  return found;
}

/// Only the driver knows whether it submitted the other queue's command anyway, so the event is kept for asking.
void keep_foreign_event(Call& call, Lock& lock) {
  Queue& queue = *call.queue;
  for (cl_event handle : call.waits) {
    const std::shared_ptr<Event> event = find(handle);
    if (!event || event->references == 0 || !event->queue || event->queue == call.queue ||
        event->submission <= event->queue->flushed)
      continue;
    cl_event before = std::exchange(queue.foreign_handle, handle);
    queue.foreign = event;
    lock.unlock();
    driver.clRetainEvent(handle);
    if (before != nullptr) driver.clReleaseEvent(before);
    lock.lock();
  }
}

void confirm(Queue& queue, std::uint64_t launch) {
  State& s = state();
  if (s.dead || launch <= queue.confirmed) return;
  queue.confirmed = launch;
  s.slot->confirmed.at(queue.index) = launch;
}

}  // namespace

void note_submission(Call& call, Lock& lock) {
  Record::bump(state().slot->record.submissions);
  if (!call.queue) {
    if (call.event != nullptr) state().objects.erase(*call.event);
    return;
  }
  Queue& queue = *call.queue;
  ++queue.submitted;
  Events blockers = user_events_behind(call);
  if (!blockers.empty()) {
    std::erase_if(queue.user_events, [](const std::shared_ptr<Event>& event) { return !event->unset; });
    add_unset(queue.user_events, blockers);
  }
  if (call.event != nullptr && *call.event != nullptr) {
    const std::shared_ptr<Event> event = track(*call.event, queue.context);
    event->queue = call.queue;
    event->submission = queue.submitted;
    event->last_launch = queue.last_launch;
    event->user_events = std::move(blockers);
    event->site = cheap_site();
    note_growth(*event);
  }
  check_backlog(call);
  if (!call.blocking) keep_foreign_event(call, lock);
}

void note_completion(Call& call) {
  if (call.queue && (call.queue->in_order || call.kind == Kind::wait)) confirm(*call.queue, call.launch_before);
  for (const std::shared_ptr<Event>& event : call.awaited) {
    // On an out-of-order queue an event says nothing of earlier commands; the latest one is the best there is.
    if (event->queue && (event->queue->in_order || event->submission == event->queue->submitted))
      confirm(*event->queue, event->last_launch);
  }
  if (!state().dead)
    state().slot->record.completed_submissions.store(state().slot->record.submissions.load(std::memory_order_relaxed),
                                                     std::memory_order_relaxed);
}

}  // namespace cldiag::layer
