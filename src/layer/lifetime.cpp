#include "lifetime.hpp"

#include "deferred.hpp"
#include "growth.hpp"
#include "guarding.hpp"
#include "guards.hpp"
#include "inspection.hpp"
#include "own_work.hpp"
#include "shadow.hpp"

namespace cldiag::layer {
namespace {

void remember_release(const void* handle, const Object& object) {
  State& s = state();
  s.released.emplace_back(handle, &object);
  if (s.released.size() <= remembered_releases) return;
  const auto [oldest, was] = s.released.front();
  s.released.pop_front();
  const auto found = s.objects.find(oldest);
  if (found != s.objects.end() && found->second.get() == was && was->references == 0) s.objects.erase(found);
}

}  // namespace

void note_retain(Call& call) {
  if (call.handles[0].object) ++call.handles[0].object->references;
}

void note_release(Call& call, Lock& lock) {
  const std::shared_ptr<Object> object = call.handles[0].object;
  if (!object || object->references == 0 || --object->references > 0) return;
  note_shrinking(*object);
  if (const auto event = call.object<Event>(Type::event); event && event->unset) event->made_at = describe(event->site);
  object->site = cheap_site();
  remember_release(call.handles[0].handle, *object);
  if (state().forked_with_context) return;

  if (const auto buffer = call.object<Buffer>(Type::buffer)) release_guard(*buffer, lock);
  if (const auto kernel = call.object<Kernel>(Type::kernel)) release_checked(*kernel);
  if (const auto program = call.object<Program>(Type::program)) {
    // Its kernels keep what they need of it; the entry that stays behind must keep nothing.
    const std::shared_ptr<Program> stub =
        track(static_cast<cl_program>(const_cast<void*>(call.handles[0].handle)), object->context);
    stub->references = 0;
    stub->origin = "its program came from a query, after its release";
    remember_release(call.handles[0].handle, *stub);
  }
  if (const auto queue = call.object<Queue>(Type::queue)) {
    queue->foreign.reset();
    if (cl_event kept = std::exchange(queue->foreign_handle, nullptr)) defer([kept] { driver.clReleaseEvent(kept); });
  }
  if (object->type == Type::context || object->type == Type::queue) inspect(lock, Urgency::complete);
  if (const auto context = call.object<Context>(Type::context)) release_own_queues(*context);
  run_deferred(lock);
}

}  // namespace cldiag::layer
