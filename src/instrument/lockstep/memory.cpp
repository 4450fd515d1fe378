#include "instrument/lockstep/memory.hpp"

namespace cldiag::instrument::lockstep {

bool Cell::may_race() const {
  const auto differ = [](Who a, Who b) { return a != nobody && b != nobody && either(a, b) == several; };
  return writer == several || differ(writer, reader) || differ(writer, atomic) || differ(atomic, reader);
}

std::span<Cell> Cells::change() {
  if (cells_.use_count() > 1) cells_ = std::make_shared<std::vector<Cell>>(*cells_);
  return *cells_;
}

void Cells::pass_barrier() {
  for (Cell& cell : change()) cell = {cell.defined_by == nobody ? nobody : several};
}

bool Cells::join(const Items& own_items, const Cells& other, const Items& other_items) {
  if (shares_with(other)) return false;
  bool may_race = false;
  auto next = other.cells_->begin();
  for (Cell& cell : change()) {
    const Cell& theirs = *next++;
    // Work-items choose their paths one by one, so only a write by the same one on both paths is sure.
    const auto holds = [&](Who who) {
      if (who < 0) return who == several && cell.defined_by == theirs.defined_by;
      const auto item = static_cast<std::size_t>(who);
      return (own_items[item] || other_items[item]) && (!own_items[item] || cell.is_defined_for(who)) &&
             (!other_items[item] || theirs.is_defined_for(who));
    };
    cell = {holds(cell.defined_by)     ? cell.defined_by
            : holds(theirs.defined_by) ? theirs.defined_by
                                       : nobody,
            either(cell.reader, theirs.reader), either(cell.writer, theirs.writer), either(cell.atomic, theirs.atomic)};
    may_race = may_race || cell.may_race();
  }
  return may_race;
}

}  // namespace cldiag::instrument::lockstep
