#include "layer/checks/guards/migrations.hpp"

namespace cldiag::layer {
namespace {

/// NVIDIA's driver crashes, or gives stale data, if a sub-buffer is used while its parent has been migrated to the
/// host. It may also crash if a sub-buffer itself is migrated, which frees no memory there.
bool mishandles_sub_buffers(const Context& context) {
  return vendor_with(context.devices.front()->vendor) == Vendor::nvidia;
}

}  // namespace

std::shared_ptr<Guard> Migrations::guard_in_larger(const Object* object) const {
  const std::shared_ptr<Guard> guard = guards_.of(object);
  return guard && guard->memory->whole_buffer() != nullptr ? guard : nullptr;
}

void Migrations::before_call(Call& call) {
  if (!call.enqueues() || !call.queue) return;
  std::vector<std::shared_ptr<Guard>> returning;
  const auto note_use = [&](const std::shared_ptr<Buffer>& buffer) {
    const std::shared_ptr<Guard> guard = guard_in_larger(buffer.get());
    if (!guard) return;
    guard->was_used = true;
    if (std::exchange(guard->on_host, false) && mishandles_sub_buffers(*buffer->context)) returning.push_back(guard);
  };
  if (call.launch) std::ranges::for_each(call.kernel->buffers, note_use);
  if (const Transfer* transfer = call.get<Transfer>())
    std::ranges::for_each(transfer->uses, note_use, &MemoryUse::buffer);
  if (const Unmap* unmap = call.get<Unmap>()) note_use(unmap->object);
  if (!returning.empty()) session_.defer([this, &call, returning] { bring_back(call, returning); });

  const Migrate* wanted = call.get<Migrate>();
  if (wanted == nullptr || (wanted->flags & CL_MIGRATE_MEM_OBJECT_HOST) == 0) return;
  for (cl_mem handle : wanted->objects) {
    const std::shared_ptr<Guard> guard = guard_in_larger(session_.tracker.find(handle).get());
    if (guard && !guard->on_host) guard->save_zones_before(call);
  }
}

void Migrations::bring_back(Call& call, const std::vector<std::shared_ptr<Guard>>& guards) {
  std::vector<cl_mem> wholes(guards.size());
  std::ranges::transform(guards, wholes.begin(), [](const auto& guard) { return guard->memory->whole_buffer(); });
  const std::vector<cl_event> waits = call.all_waits();
  cl_event moved = nullptr;
  const cl_int code = session_.driver.clEnqueueMigrateMemObjects(call.queue->get(), static_cast<cl_uint>(wholes.size()),
                                                                 wholes.data(), 0, static_cast<cl_uint>(waits.size()),
                                                                 waits.empty() ? nullptr : waits.data(), &moved);
  if (code == CL_SUCCESS) call.extra_wait = own(session_, moved);
  const Session::Lock lock(session_);
  for (const std::shared_ptr<Guard>& guard : guards) guard->on_host = code != CL_SUCCESS;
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
    if (guard && !buffer->parent) {
      object = moved.emplace_back(guard)->memory->whole_buffer();
    } else if (guard && mishandles_sub_buffers(*buffer->context)) {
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
      if (guard_in_larger(buffer.get()) && buffer->context.get() == &context && !guard->was_used &&
          !std::exchange(guard->on_host, true))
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
