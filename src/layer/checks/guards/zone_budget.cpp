#include "layer/checks/guards/zone_budget.hpp"

namespace cldiag::layer {
namespace {

constexpr std::uint64_t most_excess = std::uint64_t{1} << 20;
constexpr std::uint64_t largest_immovable = std::uint64_t{16} << 20;

/// NVIDIA's driver hands out pages of 2 MiB, so that zones make a buffer of 2 MiB take 4. Smaller buffers share a page.
std::uint64_t footprint(std::uint64_t bytes) {
  constexpr std::uint64_t page = std::uint64_t{2} << 20;
  return bytes > page ? (bytes + page - 1) / page * page : page / (page / bytes);
}

}  // namespace

std::optional<ZoneBudget::Grant> ZoneBudget::take(const Context& context, std::size_t size, bool with_front,
                                                  bool as_sub_buffer) {
  const DeviceInfo& device = *context.devices.front();
  const bool would_stay = as_sub_buffer && cannot_migrate_sub_buffers(context);
  const bool enlarged =
      would_stay && (size > largest_immovable || immovable_[device.number] + size > device.memory_bytes / 64);
  // The front zone has to keep the buffer aligned.
  const std::size_t usual_front =
      with_front && !enlarged ? (usual_zone + device.alignment - 1) / device.alignment * device.alignment : 0;
  Grant grant{
      {usual_front, usual_zone}, usual_front + usual_zone - std::min(size, usual_front + usual_zone), 0, device.number};
  if (excess_ + grant.excess > most_excess) {
    const std::size_t front = std::min(usual_front, size / 2 / device.alignment * device.alignment);
    grant.zones = {front, std::min(usual_zone, size - front)};
    grant.excess = 0;
  }
  if (!device.cpu) {
    grant.cost = footprint(size + grant.zones.front + grant.zones.behind) - footprint(size);
    // Filling a zone puts its buffer on the device, which a driver may otherwise put off until the first use.
    const bool crowded = context.live_bytes + size > device.memory_bytes / 4 * 3;
    if (crowded || costs_[device.number] + grant.cost > device.memory_bytes / 32) return std::nullopt;
  }
  grant.enlarged = enlarged;
  grant.immovable = would_stay && !enlarged ? size : 0;
  immovable_[device.number] += grant.immovable;
  excess_ += grant.excess;
  costs_[device.number] += grant.cost;
  return grant;
}

void ZoneBudget::give_back(const Grant& grant) {
  excess_ -= grant.excess;
  immovable_[grant.device] -= grant.immovable;
  costs_[grant.device] -= grant.cost;
}

}  // namespace cldiag::layer
