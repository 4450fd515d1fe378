#include "call.hpp"

#include "cldiag/base/clock.hpp"
#include "errors.hpp"
#include "inspection.hpp"
#include "lifetime.hpp"
#include "misuse.hpp"
#include "monitor.hpp"
#include "ordering.hpp"

namespace cldiag::layer {

thread_local int calls_in_progress = 0;
thread_local bool thread_has_called = false;

std::shared_ptr<Context> Call::context() const {
  if (std::shared_ptr<Context> own = object<Context>(Type::context)) return own;
  return handles[0].object ? handles[0].object->context : nullptr;
}

const std::string& Call::where() {
  if (where_.empty()) where_ = describe(exact_site());
  return where_;
}

void Call::begin() {
  ++calls_in_progress;
  thread_has_called = true;
  blocking = blocking || kind == Kind::wait;
  if (blocking) {
    site = cheap_site();
    began = now_seconds();
  }
  State& s = state();
  Lock lock(s.mutex);
  if (s.slot == nullptr) claim_slot();
  // A loop that polls an event is no progress.
  if (kind != Kind::query) {
    recorded_ = &s.slot->record.begin_call(name);
    Record::bump(s.slot->record.beats);
  }
  check_handles(*this);
  queue = object<Queue>(Type::queue);
  if (queue) launch_before = queue->last_launch;
  // A blocking call flushes, and so does a queue's release.
  if (queue && (blocking || kind == Kind::flush || kind == Kind::release))
    queue->flushed = queue->submitted + (kind == Kind::transfer ? 1 : 0);
  if (kind == Kind::wait) {
    for (const std::shared_ptr<Event>& one : awaited) {
      if (one->queue) one->queue->flushed = std::max(one->queue->flushed, one->submission);
    }
  }
  if (blocking) begin_wait(*this);
  if (kind == Kind::release) note_release(*this, lock);
}

void Call::end(cl_int code, std::optional<Type> made) {
  State& s = state();
  Lock lock(s.mutex);
  --calls_in_progress;
  if (blocking) end_wait(*this);
  if (recorded_ != nullptr) {
    recorded_->code = code;
    recorded_->returned = 1;
    Record::bump(s.slot->record.beats);
  }
  if (code != CL_SUCCESS) {
    record_error(*this, code);
    if (made) s.failed_create.at(static_cast<std::size_t>(*made)) = CallError{name, code, {}, where(), why};
    return;
  }
  if (kind == Kind::retain) note_retain(*this);
  if (kind >= Kind::launch) note_submission(*this, lock);
  if (blocking) {
    note_completion(*this);
    inspect(lock, Urgency::rationed);
  }
}

}  // namespace cldiag::layer
