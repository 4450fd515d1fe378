// The exact value that an integer or a pointer has in each work-item of a group, where that is known.
#pragma once

#include <array>
#include <bitset>
#include <functional>
#include <memory>
#include <span>

#include "instrument/model/nodes.hpp"

namespace cldiag::instrument::lockstep {

constexpr std::size_t most_items = 4096;
using Items = std::bitset<most_items>;
/// One number for each dimension.
using Slopes = std::array<std::int64_t, 3>;

/// Divides some groups in two, after this many along one dimension.
struct Cut {
  std::size_t dimension = 0;
  std::int64_t groups = 1;
};

constexpr std::uint64_t bit_of_argument(std::size_t index) {
  return std::uint64_t{1} << std::min<std::size_t>(index, 63);
}

/// It says nothing of the work-items that did not compute it.
struct Value {
  std::optional<std::int64_t> common;                    ///< If all have the same.
  std::shared_ptr<const std::vector<std::int64_t>> own;  ///< Or else, by work-item.
  const Variable* object = nullptr;                      ///< Of a pointer, whose number is its offset there.
  std::uint64_t arguments = 0;                           ///< A bit for each scalar argument that it rests on.
  Slopes slopes{};         ///< The numbers are those of the first group, and grow by these with each group's id.
  std::optional<Cut> cut;  ///< It is unknown only because the groups differ, and may be known in each of these parts.

  bool is_known() const { return common || own; }
  bool has_slopes() const { return slopes != Slopes{}; }
  std::int64_t operator[](std::size_t item) const { return common ? *common : (*own)[item]; }
};

/// Computes for those of a group's `count` work-items that are in `items`.
struct Arithmetic {
  const Items& items;
  std::size_t count = 1;
  Slopes groups{1, 1, 1};  ///< How many there are.

  /// `type` is that of the operands, or of the left one for a shift; null for an offset. The result is unknown if the
  /// operation is undefined in any work-item.
  Value apply(Operator op, const Value& a, const Value& b, const Type* type) const;
  Value convert(const Value& value, const Type& to) const;
  /// Of min, max, clamp, mul24 or mad24.
  Value call(Builtin::Kind function, std::span<const Value> arguments, const Type& type) const;

  // These are in group_slopes.cpp.
  /// The least and the most that slopes add.
  std::optional<std::pair<std::int64_t, std::int64_t>> reach_of(const Slopes& slopes) const;
  bool lies_within(const Value& value, std::int64_t least, std::int64_t most) const;
  bool fits(const Value& value, const Type* type) const;
  /// In any work-item of any group, of a value that is known and not negative.
  std::int64_t greatest(const Value& value) const;
  /// In all of them, of a value that is known.
  bool is_multiple(const Value& value, std::int64_t of) const;
  Value compare_in_all_groups(Operator op, const Value& a, const Value& b) const;
  Value apply_to_slopes(Operator op, const Value& a, const Value& b, const Type* type) const;
  /// Whether the slopes that the divisor does not divide leave each work-item's quotient as it is.
  bool keeps_quotient(const Value& value, std::int64_t divisor) const;
  /// What `compute` gives. Where that is unknown, it gets a cut after the most groups for which it is known.
  Value known_or_cut(const Value& a, const Value& b, const std::function<Value(const Arithmetic&)>& compute) const;
  Value least_or_greatest(const Value& a, const Value& b, bool least, const Type& type) const;
};

bool is_whole_number(const Type* type);

/// The value where two paths meet. A work-item that may come either way needs the same on both.
Value join(const Value& a, const Items& with_a, const Value& b, const Items& with_b, std::size_t count);
bool are_same(const Value& a, const Value& b, const Items& items, std::size_t count);

}  // namespace cldiag::instrument::lockstep
