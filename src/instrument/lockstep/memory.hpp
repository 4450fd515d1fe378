// What is known, at one point of a kernel, of the accesses to one local or private object.
#pragma once

#include "instrument/lockstep/values.hpp"

namespace cldiag::instrument::lockstep {

/// A work-item's number, or one of these.
using Who = std::int16_t;
constexpr Who nobody = -1;
constexpr Who several = -2;

struct Cell {
  /// That work-item has surely written it, if it is at this point. With `several`, a barrier has followed.
  Who defined_by = nobody;
  // Those that may have accessed it since the last barrier.
  Who reader = nobody;
  Who writer = nobody;
  Who atomic = nobody;

  bool operator==(const Cell&) const = default;
  bool may_race() const;
  bool is_defined_for(Who who) const { return defined_by == several || (defined_by == who && who != several); }
};

/// Copies share their cells until one of them changes.
class Cells {
 public:
  explicit Cells(std::size_t count) : cells_(std::make_shared<std::vector<Cell>>(count)) {}

  bool operator==(const Cells& other) const { return shares_with(other) || *cells_ == *other.cells_; }
  bool shares_with(const Cells& other) const { return cells_ == other.cells_; }
  std::size_t size() const { return cells_->size(); }
  std::span<Cell> change();

  /// All work-items pass a barrier that orders this memory.
  void pass_barrier();
  /// Takes in another path. Returns whether an access on one may race with an access on either.
  bool join(const Items& own_items, const Cells& other, const Items& other_items);

 private:
  std::shared_ptr<std::vector<Cell>> cells_;
};

constexpr Who either(Who a, Who b) { return a == nobody ? b : b == nobody || a == b ? a : several; }

}  // namespace cldiag::instrument::lockstep
