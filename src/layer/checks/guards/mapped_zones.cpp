#include "layer/checks/guards/mapped_zones.hpp"

namespace cldiag::layer {
namespace {

Guard* guard_of_mapping(Call& call) {
  const Transfer* transfer = call.get<Transfer>();
  return transfer != nullptr && transfer->map_flags ? guard_of(transfer->uses.front().buffer) : nullptr;
}

}  // namespace

void MappedZones::before_call(Call& call) {
  if (const Unmap* unmap = call.get<Unmap>()) note_unmapping(call, *unmap);
  if (call.launch && session_.tracker.has_mapped()) inspect_unmapped_arguments(call);
  if (Guard* const guard = guard_of_mapping(call); guard != nullptr && call.queue) {
    guard->save_zones_before(call);
    ++guard->mappings;
    guard->was_mapped = true;
  }
}

void MappedZones::after_call(Call& call) {
  if (Guard* const guard = guard_of_mapping(call);
      guard != nullptr && call.queue && call.code != CL_SUCCESS && call.withheld == CL_SUCCESS)
    --guard->mappings;
  if (call.code != CL_SUCCESS) return;
  if (const Unmap* unmap = call.get<Unmap>()) note_unmapped(call, *unmap);
}

/// Where a mapped pointer leads straight into the buffer, the host may have written past it.
void MappedZones::note_unmapping(const Call& call, const Unmap& unmap) {
  Guard* guard = guard_of(unmap.object);
  if (guard == nullptr || !unmap.object->context->devices.front()->cpu) return;
  if (guard->memory->address() != 0 && !guard->is_waiting() && unmap.mapping) {
    guard->last_mapping = unmap.mapping;
    inspect_after_mapping(call, *guard);
  } else if (!unmap.mapping || unmap.mapping->writes) {
    guard->note_other_writer();
  }
}

void MappedZones::note_unmapped(const Call& call, const Unmap& unmap) {
  Guard* guard = guard_of(unmap.object);
  if (guard == nullptr || guard->mappings == 0) return;
  --guard->mappings;
  guard->last_unmapping = call.command;
  session_.inspections.resume(*guard);
}

void MappedZones::inspect_after_mapping(const Call& call, Guard& guard) {
  session_.defer(
      [&call, mapping = guard.last_mapping, held = std::static_pointer_cast<Guard>(guard.shared_from_this())] {
        held->inspect_after_mapping(call, *mapping);
      });
}

/// The host may have kept its pointer beyond the unmapping.
void MappedZones::inspect_unmapped_arguments(const Call& call) {
  for (const std::shared_ptr<Buffer>& buffer : call.kernel->buffers) {
    Guard* guard = guard_of(buffer);
    if (guard == nullptr || !guard->last_mapping) continue;
    if (!guard->is_waiting()) inspect_after_mapping(call, *guard);
    guard->last_mapping.reset();
  }
}

}  // namespace cldiag::layer
