#include "layer/checks/guards/migrations.hpp"

namespace cldiag::layer {
namespace {

bool can_move(const Guard& guard) { return guard.grant.immovable == 0; }

}  // namespace

std::shared_ptr<Guard> Migrations::guard_in_larger(const Object* object) const {
  const std::shared_ptr<Guard> guard = guards_.of(object);
  return guard && guard->memory->whole_buffer() != nullptr ? guard : nullptr;
}

void Migrations::before_call(Call& call) {
  if (!call.enqueues() || !call.queue) return;
  const auto note_use = [&](const std::shared_ptr<Buffer>& buffer) {
    const std::shared_ptr<Guard> guard = guard_in_larger(buffer.get());
    if (!guard) return;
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
    const std::shared_ptr<Guard> guard = guard_in_larger(session_.tracker.find(handle).get());
    if (guard && can_move(*guard) && !guard->on_host) guard->save_zones_before(call);
  }
}

bool Migrations::perform(Call& call, const Migrate& wanted) {
  if (!call.queue || call.malformed_wait_list) return false;
  std::vector<cl_mem> objects(wanted.objects.begin(), wanted.objects.end());
  std::vector<std::shared_ptr<Guard>> moved;
  std::vector<Owned<cl_mem>> stand_ins;
  for (cl_mem& object : objects) {
    std::shared_ptr<Buffer> buffer;
    std::shared_ptr<Guard> guard;
    {
      const Session::Lock lock(session_);
      buffer = session_.tracker.find(object);
      guard = guard_in_larger(buffer.get());
    }
    if (guard && can_move(*guard) && !buffer->parent) {
      object = moved.emplace_back(guard)->memory->whole_buffer();
    } else if (guard && !can_move(*guard)) {
      // An empty buffer in its place gives the call its usual checks and its event.
      if (cl_mem empty = session_.driver.clCreateBuffer(buffer->context->get(), 0, 1, nullptr, nullptr))
        object = stand_ins.emplace_back(own(session_, empty)).get();
    }
  }
  if (moved.empty() && stand_ins.empty()) return false;
  // The zones have to keep their content.
  const cl_mem_migration_flags flags = wanted.flags & ~cl_mem_migration_flags{CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED};
  call.code = session_.driver.clEnqueueMigrateMemObjects(
      call.queue->get(), static_cast<cl_uint>(objects.size()), objects.data(), flags,
      static_cast<cl_uint>(call.wait_list.size()), call.wait_list.empty() ? nullptr : call.wait_list.data(),
      call.driver_event());
  if (call.code != CL_SUCCESS) return false;
  const Session::Lock lock(session_);
  for (const std::shared_ptr<Guard>& guard : moved) {
    guard->was_used = true;
    guard->on_host = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
  }
  return true;
}

bool Migrations::evict_unused(Context& context) {
  std::vector<std::shared_ptr<Guard>> unused;
  {
    const Session::Lock lock(session_);
    if (!session_.may_await_commands()) return false;
    for (const auto& [handle, guard] : guards_.all()) {
      const std::shared_ptr<Buffer> buffer = session_.tracker.find(static_cast<cl_mem>(const_cast<void*>(handle)));
      if (guard_in_larger(buffer.get()) && buffer->context.get() == &context && !guard->was_used && can_move(*guard) &&
          guard->handles == 1 && !std::exchange(guard->on_host, true))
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
