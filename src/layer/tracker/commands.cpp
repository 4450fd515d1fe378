// The part of the tracker that follows which commands wait for what, and which launches are known to be complete.
#include <utility>

#include "cldiag/base/lists.hpp"
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {
namespace {

void add_unset(Events& to, const Events& from) {
  for (const std::shared_ptr<Event>& event : from) {
    if (event->unset && to.size() < 8 && !is_among(event, to)) to.push_back(event);
  }
}

Events user_events_behind(const Call& call) {
  Events found;
  if (call.queue->in_order) add_unset(found, call.queue->user_events);
  add_unset(found, call.awaited);
  for (const std::shared_ptr<Event>& event : call.awaited) add_unset(found, event->user_events);
  return found;
}

void flush_up_to(const Event& event) {
  if (event.queue) event.queue->flushed = std::max(event.queue->flushed, event.position);
}

}  // namespace

// These are noted before the driver gets the call, since it may wake a waiting thread or call back before it returns.
void Tracker::note_flushes(const Call& call) {
  // A blocking call flushes, and so does a queue's release.
  if (call.queue && (call.blocking || call.kind == CallKind::flush || call.kind == CallKind::release))
    call.queue->flushed = call.queue->submitted + (call.kind == CallKind::transfer ? 1 : 0);
  if (call.kind == CallKind::wait) {
    for (const std::shared_ptr<Event>& event : call.awaited) flush_up_to(*event);
  }
  const std::shared_ptr<Event> event = call.object<Event>();
  if (event && call.function == Function::clSetEventCallback) {
    // The callback is this program's way to wait, so the queue's commands do not pile up unseen.
    event->may_return = true;
    flush_up_to(*event);
    event->order.complete();
  }
  if (const auto* change = std::get_if<SetEventStatus>(&call.details);
      change != nullptr && event && change->status <= CL_COMPLETE) {
    if (std::exchange(event->unset, false)) --unset_user_events_;
    user_event_failed_ = user_event_failed_ || change->status < 0;
  }
}

// A command gets its place before the driver gets it, so that the places agree with any order that threads can keep.
void Tracker::place_in_order(Call& call) {
  if (!call.queue) return;
  const bool last_release = call.kind == CallKind::release && call.queue->references == 1;
  if (call.kind == CallKind::wait || last_release) call.command = all_commands(call.queue->timeline);
  // Programs take that release for a wait, and most drivers make it one.
  if (last_release) call.command.complete();
  if (last_release && call.queue->context) call.queue->context->queues.erase(call.queue->id);
  if (!call.enqueues()) return;
  const Function function = call.function;
  const bool barrier = function == Function::clEnqueueBarrier || function == Function::clEnqueueBarrierWithWaitList ||
                       function == Function::clEnqueueWaitForEvents;
  const bool marker = function == Function::clEnqueueMarker || function == Function::clEnqueueMarkerWithWaitList;
  std::vector<const Command*> awaited;
  for (const std::shared_ptr<Event>& event : call.awaited) awaited.push_back(&event->order);
  call.command = add_command(call.queue->timeline, awaited,
                             {.follows_all = call.queue->in_order || ((barrier || marker) && call.wait_list.empty()),
                              .holds_back_all = call.queue->in_order || barrier});
  // The program's own function runs once the earlier commands have ended, perhaps before this call returns.
  const FreeShared* freed = call.get<FreeShared>();
  if (function == Function::clEnqueueNativeKernel || (freed != nullptr && freed->pointers.empty()))
    call.command.complete();
}

// A destructor callback tells the program that the commands on its buffer have ended, whichever those were.
void Tracker::note_destructors(const Call& call) {
  const std::shared_ptr<Buffer> buffer = call.object<Buffer>();
  if (!buffer || !buffer->context) return;
  if (call.function == Function::clSetMemObjectDestructorCallback) buffer->has_destructor = true;
  if (call.kind != CallKind::release || buffer->references != 1 ||
      !(buffer->has_destructor || (buffer->root().has_destructor && buffer->root().references == 0)))
    return;
  for (const auto& [id, listed] : buffer->context->queues) {
    if (const std::shared_ptr<Queue> queue = listed.lock()) all_commands(queue->timeline).complete();
  }
}

// Whatever could tell the program that a command has ended counts, even a wait that fails.
void Tracker::note_waits(const Call& call) {
  const bool refused = call.code <= CL_INVALID_VALUE && call.kind == CallKind::transfer;
  if (call.blocking && !refused) call.command.complete();
  if (call.polled_status == CL_RUNNING) call.awaited.front()->order.start();
  if (call.function == Function::clWaitForEvents || call.polled_status.value_or(CL_QUEUED) <= CL_COMPLETE) {
    for (const std::shared_ptr<Event>& event : call.awaited) event->order.complete();
  }
  if (call.function == Function::clGetEventProfilingInfo && call.code == CL_SUCCESS) {
    if (const std::shared_ptr<Event> event = call.object<Event>()) event->order.complete();
  }
}

void Tracker::note_submission(Call& call) {
  ++commands_;
  if (!call.queue) {
    if (call.event != nullptr) objects_.erase(*call.event);
    return;
  }
  Queue& queue = *call.queue;
  ++queue.submitted;
  if (call.launch) queue.last_launch = std::max(queue.last_launch, call.launch->number);
  Events blockers = has_unset_user_event() ? user_events_behind(call) : Events{};
  if (!blockers.empty()) {
    std::erase_if(queue.user_events, [](const std::shared_ptr<Event>& event) { return !event->unset; });
    add_unset(queue.user_events, blockers);
  }
  if (call.event == nullptr || *call.event == nullptr) return;
  const auto event = std::make_shared<Event>();
  event->handle = *call.event;
  event->created_at = platform::cheap_site();
  event->queue = call.queue;
  event->command = commands_;
  event->position = queue.submitted;
  event->last_launch = queue.last_launch;
  event->user_events = std::move(blockers);
  event->order = call.command;
  call.created.push_back(event);
}

void Tracker::note_completion(const Call& call) const {
  const auto confirm = [&](Queue& queue, std::uint64_t launch) {
    if (!device_lost_) queue.completed_launch = std::max(queue.completed_launch, launch);
  };
  if (call.queue && (call.queue->in_order || call.kind == CallKind::wait)) confirm(*call.queue, call.earlier_launch);
  for (const std::shared_ptr<Event>& event : call.awaited) {
    // On an out-of-order queue an event says nothing of earlier commands; the latest one is the best there is.
    if (event->queue && (event->queue->in_order || event->position == event->queue->submitted))
      confirm(*event->queue, event->last_launch);
  }
}

}  // namespace cldiag::layer
