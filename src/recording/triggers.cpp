#include "cldiag/recording/triggers.hpp"

#include <CL/cl.h>

#include <algorithm>

namespace cldiag::recording {
namespace {

bool is_sub_buffer(const Object* object) {
  return object != nullptr && object->creation.is(Function::clCreateSubBuffer);
}

bool overlaps_another(const Objects& objects, const Object& whole, Interval bytes, Id own) {
  return std::ranges::any_of(whole.parts, [&](Id id) {
    const Object* other = objects.find(id);
    return id != own && other != nullptr && other->layout.hull().overlaps(bytes);
  });
}

}  // namespace

Lines triggers_of(const Call& call, const Objects& objects) {
  using enum Function;
  const std::string name(name_of(call.function));
  const Object* memory = objects.find(call[Key::memory]);
  if (call.is(clCreateSubBuffer) &&
      overlaps_another(objects, *memory, {call[Key::offset], call[Key::offset] + call[Key::size]}, 0))
    return {name + " overlapping"};
  if (call.is(clReleaseMemObject) && is_sub_buffer(memory) &&
      overlaps_another(objects, *memory->owner, memory->layout.hull(), memory->id))
    return {name + " overlapping"};
  if (!is_command(call.kind()) || call.is_unmap() || call.is(clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList))
    return {};
  std::vector<const Object*> operands{memory, objects.find(call[Key::target])};
  for (const Id id : call.list(Key::memories))
    operands.push_back((call[Key::flags] & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? objects.find(id) : nullptr);
  for (const Object* argument : call.is_launch() ? objects.memory_of(call) : std::vector<Object*>())
    operands.push_back(argument);
  Lines triggers;
  if (call.is(clEnqueueReadBuffer, clEnqueueSVMMemcpy)) return triggers;
  if (std::ranges::any_of(operands, is_sub_buffer)) triggers.push_back(name + " sub-buffer");
  const auto is_parent = [](const Object* object) { return object != nullptr && !object->parts.empty(); };
  if (call.is(clEnqueueMigrateMemObjects) && std::ranges::any_of(operands, is_parent))
    triggers.push_back(name + " parent");
  triggers.push_back(name);
  return triggers;
}

}  // namespace cldiag::recording
