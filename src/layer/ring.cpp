#include "ring.hpp"

#include "cldiag/base/clock.hpp"

namespace cldiag::layer {
namespace {

void describe_launch(channel::Launch& launch, const Kernel& kernel) {
  launch.kernel.set(kernel.name);
  launch.argument_count = 0;
  // Where not all arguments fit, the buffers matter most.
  const bool crowded = kernel.arguments.size() > launch.arguments.size();
  for (std::size_t i = 0; i < kernel.arguments.size() && launch.argument_count < launch.arguments.size(); ++i) {
    const Kernel::Argument& argument = kernel.arguments[i];
    if (crowded && argument.kind == ArgumentKind::value) continue;
    channel::Argument& entry = launch.arguments[launch.argument_count++];
    entry.name.set(argument.name);
    entry.kind = argument.kind;
    entry.index = static_cast<std::uint16_t>(i);
    entry.bytes = argument.buffer ? argument.buffer->size : argument.size;
  }
}

}  // namespace

channel::Launch* record_launch(const Queue& queue, const Kernel& kernel, const Geometry& geometry,
                               std::uint64_t number) {
  static std::pair<const Kernel*, std::uint64_t> previous;
  channel::Slot& slot = *state().slot;
  if (state().dead) return nullptr;
  std::array<std::uint64_t, 3> range{};
  std::array<std::uint64_t, 3> group{};
  std::copy_n(geometry.range, geometry.dimensions, range.begin());
  if (geometry.group != nullptr) std::copy_n(geometry.group, geometry.dimensions, group.begin());

  channel::Launch* launch = &slot.ring[(slot.ring_count - 1) % slot.ring.size()];
  const bool alike = slot.ring_count > 0 &&
                     std::exchange(previous, {&kernel, kernel.shape}) == std::pair(&kernel, kernel.shape) &&
                     launch->last + 1 == number && launch->queue == queue.index && launch->range == range &&
                     launch->group == group && kernel.name == launch->kernel.bytes.data();
  if (!alike) {
    launch = &slot.ring[slot.ring_count++ % slot.ring.size()];
    launch->queue = queue.index;
    launch->dimensions = geometry.dimensions;
    launch->range = range;
    launch->group = group;
    describe_launch(*launch, kernel);
  }
  if (!alike || launch->last <= queue.confirmed) {
    launch->first = number;
    launch->began = now_seconds();
  }
  launch->last = number;
  return launch;
}

const channel::Launch* latest_launch() {
  const channel::Slot& slot = *state().slot;
  return slot.ring_count > 0 ? &slot.ring[(slot.ring_count - 1) % slot.ring.size()] : nullptr;
}

}  // namespace cldiag::layer
