// The part of the run that enters accesses into the cells of their objects.
#include "instrument/analysis/intervals.hpp"
#include "instrument/analysis/proofs.hpp"
#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument::lockstep {

void Run::touch_bytes(const Access& access, std::size_t followed, Who who, std::uint64_t begin, std::uint64_t end,
                      bool is_exact) {
  const Followed& object = followed_[followed];
  const std::span<Cell> cells = state_.memory[followed].change();
  spend(2 + (end - begin) / object.cell_bytes);
  for (std::uint64_t at = begin / object.cell_bytes * object.cell_bytes; at < end; at += object.cell_bytes) {
    Cell& cell = cells[at / object.cell_bytes];
    if (access.reads() && !cell.is_defined_for(who)) doubts_.unwritten.insert(&access);
    Who& earlier = access.kind == AccessKind::atomic ? cell.atomic : access.writes() ? cell.writer : cell.reader;
    earlier = either(earlier, who);
    if (cell.may_race()) doubts_.racing.insert(object.object);
    const bool covers_cell = is_exact && at >= begin && at + object.cell_bytes <= end;
    if (access.kind == AccessKind::store && covers_cell && who != several && cell.defined_by != several)
      cell.defined_by = who;
  }
}

void Run::touch_anywhere(const Access& access, std::size_t followed) {
  doubts_.outside.insert(&access);
  if (is_buffer(scope_.objects[followed_[followed].object])) {
    doubts_.racing.insert(followed_[followed].object);
    if (access.reads()) doubts_.unwritten.insert(&access);
    return;
  }
  touch_bytes(access, followed, count_ == 1 ? Who{0} : several, 0, followed_[followed].bytes, false);
}

void Run::touch_buffer(const Access& access, std::size_t followed, const Value& address) {
  Followed& buffer = followed_[followed];
  const std::uint64_t bytes = access.layout().size;
  if (buffer.bytes < bytes || !arithmetic().lies_within(address, 0, static_cast<std::int64_t>(buffer.bytes - bytes)))
    return touch_anywhere(access, followed);
  spend((buffer.use ? 32 : 1) * count_);
  const Object& object = scope_.objects[buffer.object];
  const std::int64_t start =
      object.is_argument ? alignment_of(setting_.launch->arguments.at(object.variable->slot)) : 1;
  const auto alignment = static_cast<std::int64_t>(std::max<std::uint64_t>(access.alignment, 1));
  if (start % alignment != 0 || !arithmetic().is_multiple(address, alignment)) doubts_.misaligned.insert(&access);
  std::uint64_t& reach = doubts_.reach[&access];
  reach = std::max(reach, static_cast<std::uint64_t>(arithmetic().greatest(address)) + bytes);
  const bool defines = access.kind == AccessKind::store && access.lanes.empty() && !access.type->has_padding();
  for (std::size_t item = 0; buffer.use && item < count_; ++item) {
    if (!state_.items[item]) continue;
    const auto begin = static_cast<std::uint64_t>(address[item]);
    const Share share{{begin, begin + bytes}, item, access.writes()};
    if (access.reads() && !buffer.use->is_defined_for(address.slopes, share)) doubts_.unwritten.insert(&access);
    buffer.use->add(address.slopes, share);
    if (defines && state_.sure[item]) buffer.use->define(address.slopes, share);
  }
}

void Run::pass_barrier(const Node& call) {
  if (state_.items.count() != count_) throw GivenUp{};
  ++barriers_;
  const int fences = fences_of(call).value_or(0);
  for (Cells& cells : state_.memory) {
    spend(cells.size());
    if ((fences & 1) != 0) cells.pass_barrier();
  }
  // The accesses to buffers are not kept apart by path.
  if (state_.sure.count() != count_ || !frame_->stands_alone || !stands_alone(call)) return;
  for (Followed& one : followed_) {
    if (one.use) one.use->pass_barrier((fences & 2) != 0);
  }
}

void Run::touch(const Node& operation, const Value& address) {
  const auto entry = accesses_.find(&operation);
  if (entry == accesses_.end() || state_.items.none()) return;
  const Access& access = *entry->second;
  ++touches_;
  const auto found = by_variable_.find(address.object);
  if (found == by_variable_.end()) {
    doubts_.outside.insert(&access);
    doubts_.unwritten.insert(&access);
    const std::set<std::size_t> objects =
        address.object == nullptr ? scope_.may_touch(access) : std::set<std::size_t>();
    for (std::size_t i = 0; i < followed_.size(); ++i) {
      if (objects.contains(followed_[i].object)) touch_anywhere(access, i);
    }
    return;
  }
  const Layout layout = access.layout();
  const std::uint64_t bytes = followed_[found->second].bytes;
  const bool is_indexed_swizzle = operation[0].is<Subscript>() && operation[0][0].is<Lanes>();
  cut_for(address, operation);
  if (!address.is_known() || !layout.exact || is_indexed_swizzle) return touch_anywhere(access, found->second);
  doubts_.arguments |= address.arguments;
  if (is_buffer(scope_.objects[followed_[found->second].object])) return touch_buffer(access, found->second, address);
  if (address.has_slopes()) return touch_anywhere(access, found->second);
  const std::uint64_t lane_bytes = access.type->scalar().layout().size;
  const auto touch_for = [&](Who who, std::int64_t offset) {
    const auto begin = static_cast<std::uint64_t>(offset);
    if (offset < 0 || begin + layout.size > bytes || begin % access.alignment != 0) return false;
    if (access.lanes.empty()) touch_bytes(access, found->second, who, begin, begin + layout.size, true);
    for (const int lane : access.lanes)
      touch_bytes(access, found->second, who, begin + lane * lane_bytes, begin + (lane + 1) * lane_bytes, true);
    return true;
  };
  bool is_inside = true;
  if (address.common && !access.writes() && state_.items.count() > 1) {
    is_inside = touch_for(several, *address.common);
  } else {
    for (std::size_t item = 0; item < count_ && is_inside; ++item)
      is_inside = !state_.items[item] || touch_for(static_cast<Who>(item), address[item]);
  }
  if (!is_inside) touch_anywhere(access, found->second);
}

}  // namespace cldiag::instrument::lockstep
