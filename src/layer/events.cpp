#include "errors.hpp"
#include "growth.hpp"
#include "monitor.hpp"
#include "ordering.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {

cl_int clGetEventInfo(Call& call, cl_event handle, cl_event_info name, size_t size, void* value, size_t* used) {
  const cl_int code = driver.clGetEventInfo(handle, name, size, value, used);
  if (code != CL_SUCCESS || value == nullptr) return code;
  if (name == CL_EVENT_COMMAND_QUEUE) note_returned<cl_command_queue>(value);
  const std::shared_ptr<Event> event = call.object<Event>(Type::event);
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || !event) return code;
  // Polling is a wait too.
  const cl_int status = *static_cast<const cl_int*>(value);
  const Lock lock(state().mutex);
  call.awaited = {event};
  note_polling(call, status > CL_COMPLETE);
  if (status == CL_COMPLETE) note_completion(call);
  if (status < 0 && event->queue && !state().user_event_failed) {
    call.kind = Kind::wait;
    call.queue = event->queue;
    record_error(call, status);
    call.kind = Kind::query;
  }
  return code;
}

cl_int clSetUserEventStatus(Call& call, cl_event handle, cl_int status) {
  // Noted first: the driver may wake a waiting thread, or call back, before it returns.
  if (const auto event = call.object<Event>(Type::event); event && status <= CL_COMPLETE) {
    const Lock lock(state().mutex);
    if (std::exchange(event->unset, false)) --state().unset_user_events;
    state().user_event_failed = state().user_event_failed || status < 0;
  }
  return driver.clSetUserEventStatus(handle, status);
}

cl_int clSetEventCallback(Call& call, cl_event handle, cl_int status, EventCallback callback, void* user) {
  if (const auto event = call.object<Event>(Type::event)) {
    const Lock lock(state().mutex);
    event->may_return = true;
    // The callback is this program's way to wait, so the queue's commands do not pile up unseen.
    if (event->queue) event->queue->flushed = std::max(event->queue->flushed, event->submission);
  }
  return driver.clSetEventCallback(handle, status, callback, user);
}

void created(Call& call, cl_event handle) {
  const Site site = cheap_site();
  const Lock lock(state().mutex);
  const std::shared_ptr<Event> event = track(handle, call.context());
  event->unset = true;
  event->site = site;
  ++state().unset_user_events;
  note_growth(*event);
}

}  // namespace cldiag::layer::overrides
