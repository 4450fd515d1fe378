#include "layer/checks/kernel/shadow_layout.hpp"

#include <bit>

#include "cldiag/base/intervals.hpp"

namespace cldiag::layer {
namespace {

using protocol::AddressSpace;
using Hidden = protocol::HiddenArgument;
using protocol::ShadowedObject;

class Planner {
 public:
  Planner(const protocol::Instrumented& plan, const protocol::KernelInterface& kernel, const Launch& launch,
          const DeviceInfo& device, std::uint64_t room)
      : plan_(plan),
        launch_(launch),
        device_(device),
        free_words_(std::min<std::uint64_t>({device.largest_buffer, device.memory_bytes / 4, room}) / 8) {
    layout_.shadows.resize(plan.shadowed.size());
    for (const Hidden& hidden : kernel.hidden) {
      pool_is_local_ = pool_is_local_ || hidden.kind == Hidden::Kind::pool;
      if (hidden.kind == Hidden::Kind::shadow) slots_.push_back(hidden.index);
    }
    groups_ = launch.local_size.empty() ? launch.work_items() : 1;
    for (std::size_t d = 0; d < launch.local_size.size(); ++d)
      groups_ *= (launch.global_size[d] + launch.local_size[d] - 1) / std::max<std::uint64_t>(launch.local_size[d], 1);
  }

  ShadowLayout run() {
    const bool owners_fit = choose_formats();
    place_local_memory();
    // An image counts its memory in pixels, so it shares no records with the buffer beneath it.
    std::map<std::pair<std::uint64_t, std::string>, std::vector<std::size_t>> aliases;
    for (const std::size_t slot : slots_) {
      const ShadowedObject& object = plan_.shadowed[slot];
      if (object.space == AddressSpace::local || object.use.cell_bytes == 0) continue;
      if (!object.parameter) aliases[{~slot, ""}].push_back(slot);
      if (!object.parameter || argument(object).allocation == 0) continue;
      const Argument& given = argument(object);
      aliases[{given.allocation, given.pixels() > 0 ? given.value : ""}].push_back(slot);
    }
    for (const auto& [allocation, slots] : aliases) {
      const auto writes = [&](std::size_t slot) { return plan_.shadowed[slot].use.may_race_alone; };
      if (std::any_of(slots.begin(), slots.end(), writes))
        owners_fit ? place_records(slots) : void(layout_.complete = false);
    }
    return std::move(layout_);
  }

 private:
  const Argument& argument(const ShadowedObject& object) const {
    return launch_.arguments.at(object.parameter.value_or(0));
  }

  /// The bytes that its origin covers, in the whole allocation.
  Interval bytes_of(const ShadowedObject& object) const {
    if (!object.parameter) return {0, object.bytes};
    const Argument& given = argument(object);
    if (given.pixels() > 0) return {0, CLD_PIXEL_BYTES * given.pixels()};
    return {given.kind == ArgumentKind::shared_pointer ? 0 : given.offset, given.offset + given.bytes};
  }

  /// False if a record has too few bits to number the launch's work-items.
  bool choose_formats() {
    constexpr std::uint64_t wanted_epoch_bits = 20;
    const std::uint64_t items = launch_.local_size.empty()
                                    ? std::min<std::uint64_t>(device_.largest_group, launch_.work_items())
                                    : launch_.group_size();
    const std::uint64_t room = 64 - CLD_RACE_FIXED_BITS - 2 * plan_.races.site_bits;
    const std::uint64_t in_group =
        std::bit_width(plan_.races.spare_owner ? items : items - 1) + (plan_.races.sub_groups ? 1 : 0);
    const std::uint64_t in_launch = std::min<std::uint64_t>(in_group + std::bit_width(groups_ - 1), room + 1);
    const std::uint64_t second = std::min(in_group + 1, room - std::min(room, in_group + wanted_epoch_bits));
    layout_.groups.w = (in_group | second << 8) << 32 | in_launch | (room - std::min(room, in_launch)) << 8;
    return in_launch <= room;
  }

  void place_local_memory() {
    std::uint64_t used = plan_.own_local_bytes;
    for (const Argument& given : launch_.arguments) used += given.kind == ArgumentKind::local ? given.bytes : 0;
    const std::uint64_t room = pool_is_local_
                                   ? (device_.local_bytes - std::min<std::uint64_t>(used, device_.local_bytes)) / 8
                                   : free_words_ / 2;
    std::uint64_t& words = layout_.groups.x;
    for (const std::size_t slot : slots_) {
      const ShadowedObject& object = plan_.shadowed[slot];
      const std::uint64_t size = bytes_of(object).size();
      if (object.space != AddressSpace::local) continue;
      const std::uint64_t bits_at = words + object.record_words(size);
      if (size == 0 || bits_at + object.bit_words(size) > room) {
        layout_.complete = false;
        continue;
      }
      const cld_u64 flags = std::countr_zero(std::max<std::uint64_t>(object.use.cell_bytes, 1)) |
                            (object.use.has_bits ? CLD_HAS_BITS : 0) |
                            (object.use.has_suspect_bits ? CLD_HAS_SUSPECT_BITS : 0) |
                            (object.use.leaves_padding ? CLD_HAS_PADDING : 0);
      layout_.shadows[slot] = {words, object.use.cell_bytes > 0 ? size : 0, 64 * bits_at, flags};
      words = bits_at + object.bit_words(size);
    }
    if (pool_is_local_ || words == 0) return;
    layout_.groups.z = std::min(groups_, room / words);
    layout_.complete = layout_.complete && layout_.groups.z == groups_;
    layout_.scratch_words = layout_.groups.z * words;
    free_words_ -= layout_.scratch_words;
  }

  /// Arguments that are the same memory share their records.
  void place_records(const std::vector<std::size_t>& slots) {
    Interval whole{UINT64_MAX, 0};
    std::uint64_t steps = 0;
    for (const std::size_t slot : slots) {
      const ShadowedObject& object = plan_.shadowed[slot];
      whole = {std::min(whole.begin, bytes_of(object).begin), std::max(whole.end, bytes_of(object).end)};
      steps |= object.use.cell_bytes | bytes_of(object).begin;
      if (object.parameter && argument(object).kind == ArgumentKind::buffer && argument(object).pixels() == 0)
        steps |= argument(object).address;
      if (object.parameter && argument(object).kind == ArgumentKind::shared_pointer) steps |= argument(object).offset;
    }
    const int shift = std::countr_zero(steps);
    const std::uint64_t per_cell = plan_.races.two_records ? 2 : 1;
    const std::uint64_t wanted = (whole.size() + (std::uint64_t{1} << shift) - 1) >> shift;
    const std::uint64_t cells = std::min(wanted, free_words_ / per_cell);
    layout_.complete = layout_.complete && cells == wanted;
    const std::uint64_t end = whole.begin + (cells << shift);
    for (const std::size_t slot : slots) {
      const Interval own = bytes_of(plan_.shadowed[slot]);
      layout_.shadows[slot] = {layout_.scratch_words + per_cell * ((own.begin - whole.begin) >> shift),
                               std::clamp(end, own.begin, own.end) - own.begin, 0, static_cast<cld_u64>(shift)};
    }
    layout_.scratch_words += per_cell * cells;
    free_words_ -= per_cell * cells;
  }

  const protocol::Instrumented& plan_;
  const Launch& launch_;
  const DeviceInfo& device_;
  std::uint64_t free_words_;
  std::uint64_t groups_;  ///< At most, where the driver chooses their size.
  std::vector<std::size_t> slots_;
  bool pool_is_local_ = false;
  ShadowLayout layout_;
};

}  // namespace

ShadowLayout lay_out_shadows(const protocol::Instrumented& plan, const protocol::KernelInterface& kernel,
                             const Launch& launch, const DeviceInfo& device, std::uint64_t room) {
  return Planner(plan, kernel, launch, device, room).run();
}

}  // namespace cldiag::layer
