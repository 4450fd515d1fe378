#include "layer/checks/capture/written_bytes.hpp"

#include "layer/checks/capture/stale_memory.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t most_written_parts = 64;

bool begins_without_content(Call& call) {
  if (const CreateBuffer* buffer = call.get<CreateBuffer>()) return buffer->host == nullptr;
  if (const CreateImage* image = call.get<CreateImage>())
    return image->host == nullptr && image->description && image->description->buffer == nullptr;
  return call.get<AllocateShared>() != nullptr;
}

/// A property can bring in the memory of another API, with its content.
bool has_properties(const Driver& driver, const Buffer& object, Function made_by) {
  std::size_t bytes = 0;
  return (made_by == Function::clCreateBufferWithProperties || made_by == Function::clCreateImageWithProperties) &&
         (driver.clGetMemObjectInfo(object.get(), CL_MEM_PROPERTIES, 0, nullptr, &bytes) != CL_SUCCESS ||
          bytes > sizeof(cl_mem_properties));
}

bool covers_all(const MemoryAccess& access) {
  const Buffer& object = *access.object;
  const Interval all{
      0, object.kind == Buffer::Kind::image ? object.shape[0] * object.shape[1] * object.shape[2] : object.size};
  return !access.bytes.has_gaps() && access.bytes.hull() == all;
}

}  // namespace

void WrittenBytes::note_new(Call& call) {
  const auto object = std::static_pointer_cast<Buffer>(call.created.front());
  if (object->kind == Buffer::Kind::buffer) written_[object->id];
  stale_.insert(object->id);
  // A vendor's flag can make it a window on another device.
  if (!object->context || object->context->devices.empty() || !session_.device_usable() ||
      (object->flags & ~(access_flags | host_access_flags | host_pointer_flags)) != 0)
    return;
  // A GPU's driver may hold even the layer's own commands back behind one that waits for a user event.
  const bool may_wait = object->context->devices.front()->cpu || !session_.tracker.has_unset_user_event();
  session_.defer([this, object, made_by = call.function, may_wait] {
    const bool imported = has_properties(session_.driver, *object, made_by);
    const bool clean = imported || ((may_wait || is_in_hosts_reach(*object, made_by)) &&
                                    mark_stale_memory(session_, *object, made_by));
    const Session::Lock lock(session_);
    if (imported) written_.erase(object->id);
    if (clean) stale_.erase(object->id);
  });
}

void WrittenBytes::follow_stale(Call& call, const std::vector<MemoryAccess>& accesses) {
  const Transfer* transfer = call.get<Transfer>();
  if (transfer == nullptr || transfer->map_flags) return;
  const bool copies_stale = std::ranges::any_of(
      accesses, [&](const MemoryAccess& access) { return !access.writes && is_unmarked(*access.object); });
  for (const MemoryAccess& access : accesses) {
    if (access.writes && copies_stale) stale_.insert(access.object->root().id);
    if (access.writes && !copies_stale && covers_all(access)) stale_.erase(access.object->id);
  }
}

// Where it is not known which bytes a command writes, it counts as writing all.
void WrittenBytes::note(Call& call) {
  if (!call.created.empty() && begins_without_content(call)) return note_new(call);
  if (const CreateImage* image = call.get<CreateImage>(); image != nullptr && image->parent)
    written_.erase(image->parent->root().id);
  if (const Transfer* transfer = call.get<Transfer>()) {
    for (const MemoryUse& use : transfer->uses) {
      if (use.buffer && use.writes && !use.region) written_.erase(use.buffer->root().id);
    }
  }
  // On its new device, such an object gets whatever memory is free.
  if (const Migrate* moved = call.get<Migrate>();
      moved != nullptr && (moved->flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) {
    for (cl_mem handle : moved->objects) {
      const std::shared_ptr<Buffer> object = session_.tracker.find(handle);
      if (object && object->context && !is_one_cpu(*object->context)) stale_.insert(object->root().id);
    }
  }
  if (written_.empty() && stale_.empty()) return;
  const std::vector<MemoryAccess> accesses = accesses_of(call);
  follow_stale(call, accesses);
  for (const MemoryAccess& access : accesses) {
    const auto found = access.writes ? written_.find(access.object->id) : written_.end();
    if (found == written_.end()) continue;
    found->second.add(access.bytes.hull());
    found->second.coarsen(most_written_parts);
    if (found->second.covers({0, access.object->size})) written_.erase(found);
  }
}

std::vector<Interval> WrittenBytes::unwritten(const Buffer& buffer, const Interval& extent) const {
  const auto found = written_.find(buffer.id);
  // What a command of an unknown extension has written must not be taken out of the capture.
  if (found == written_.end() || session_.tracker.has_unseen_commands()) return {};
  std::vector<Interval> gaps;
  std::uint64_t at = extent.begin;
  const auto add_gap = [&](std::uint64_t end) {
    if (at < std::min(end, extent.end)) gaps.push_back({at - extent.begin, std::min(end, extent.end) - extent.begin});
  };
  for (const Interval& part : found->second.all()) {
    add_gap(part.begin);
    at = std::max(at, part.end);
  }
  add_gap(extent.end);
  return gaps;
}

bool WrittenBytes::may_be_stale(const Buffer& object) const {
  const Buffer& root = object.root();
  const Interval all{0, root.size};
  return is_unmarked(root) && unwritten(root, all) != std::vector{all};
}

}  // namespace cldiag::layer
