#include "layer/checks/guards/migrations.hpp"

namespace cldiag::layer {
namespace {

bool can_move(const Guard& guard) { return guard.grant.immovable == 0; }

/// Null unless the object lies in a larger buffer.
Guard* guard_in_larger(const std::shared_ptr<Buffer>& buffer) {
  Guard* const guard = guard_of(buffer);
  return guard != nullptr && guard->memory->whole_buffer() != nullptr ? guard : nullptr;
}

}  // namespace

void Migrations::before_call(Call& call) {
  if (!call.enqueues() || !call.queue) return;
  const auto note_use = [&](const std::shared_ptr<Buffer>& buffer) {
    Guard* const guard = guard_in_larger(buffer);
    if (guard == nullptr) return;
    guard->was_used = true;
    guard->on_host = false;
  };
  if (call.launch) std::ranges::for_each(call.kernel->buffers, note_use);
  if (const Transfer* transfer = call.get<Transfer>())
    std::ranges::for_each(transfer->uses, note_use, &MemoryUse::buffer);
  if (const Unmap* unmap = call.get<Unmap>()) note_use(unmap->object);

  const Migrate* wanted = call.get<Migrate>();
  if (wanted == nullptr || (wanted->flags & CL_MIGRATE_MEM_OBJECT_HOST) == 0) return;
  for (cl_mem handle : wanted->objects) {
    Guard* const guard = guard_in_larger(session_.tracker.find(handle));
    if (guard != nullptr && can_move(*guard) && !guard->on_host) guard->save_zones_before(call);
  }
}

bool Migrations::perform(Call& call, const Migrate& wanted) {
  constexpr cl_mem_migration_flags forgets = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  if (!call.queue || call.malformed_wait_list || (wanted.flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | forgets)) != 0)
    return false;
  std::vector<cl_mem> objects;
  std::vector<std::shared_ptr<Guard>> moved;
  for (cl_mem object : wanted.objects) {
    const Session::Lock lock(session_);
    const std::shared_ptr<Buffer> buffer = session_.tracker.find(object);
    const std::shared_ptr<Guard> guard = guard_in_larger(buffer) != nullptr ? buffer->guard : nullptr;
    // What the driver would refuse must reach it unchanged.
    if (guard && buffer->context != call.queue->context) return false;
    if (guard && !can_move(*guard)) continue;
    objects.push_back(guard && !buffer->parent ? moved.emplace_back(guard)->memory->whole_buffer() : object);
  }
  if (moved.empty() && objects.size() == wanted.objects.size()) return false;
  const Driver& driver = session_.driver;
  const auto waits = static_cast<cl_uint>(call.wait_list.size());
  const cl_event* const list = waits == 0 ? nullptr : call.wait_list.data();
  // The zones have to keep their content.
  call.code = objects.empty() ? driver.clEnqueueMarkerWithWaitList(call.queue->get(), waits, list, call.driver_event())
                              : driver.clEnqueueMigrateMemObjects(
                                    call.queue->get(), static_cast<cl_uint>(objects.size()), objects.data(),
                                    wanted.flags & ~forgets, waits, list, call.driver_event());
  if (call.code != CL_SUCCESS) return false;
  const Session::Lock lock(session_);
  if (objects.empty() && call.event != nullptr) markers_.insert(*call.event);
  for (const std::shared_ptr<Guard>& guard : moved) {
    guard->was_used = true;
    guard->on_host = (wanted.flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  }
  return true;
}

void Migrations::correct_answer(Call& call, const Query& query) const {
  if (call.function == Function::clGetEventInfo && query.name == CL_EVENT_COMMAND_TYPE &&
      markers_.contains(call.handles().front().handle))
    *static_cast<cl_command_type*>(query.value) = CL_COMMAND_MIGRATE_MEM_OBJECTS;
}

bool Migrations::evict_unused(Context& context) {
  std::vector<std::shared_ptr<Guard>> unused;
  {
    const Session::Lock lock(session_);
    if (!session_.may_await_commands()) return false;
    for (const auto& [handle, guard] : guards_.all()) {
      const std::shared_ptr<Buffer> buffer = session_.tracker.find(static_cast<cl_mem>(const_cast<void*>(handle)));
      if (guard_in_larger(buffer) != nullptr && buffer->context.get() == &context && !guard->was_used &&
          can_move(*guard) && guard->handles == 1 && !std::exchange(guard->on_host, true))
        unused.push_back(guard);
    }
  }
  const std::shared_ptr<OwnQueue> queue =
      unused.empty() ? nullptr : session_.own_queue(context, *context.devices.front());
  if (!queue) return false;
  for (const std::shared_ptr<Guard>& guard : unused) {
    cl_mem whole = guard->memory->whole_buffer();
    session_.driver.clEnqueueMigrateMemObjects(queue->get(), 1, &whole, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr,
                                               nullptr);
  }
  return queue->finish();
}

}  // namespace cldiag::layer
