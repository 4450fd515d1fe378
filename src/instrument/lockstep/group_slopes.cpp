// The part of the arithmetic for values that grow evenly with the group's id. A result counts only if it wraps in no
// group.
#include <algorithm>

#include "instrument/lockstep/values.hpp"

namespace cldiag::instrument::lockstep {
namespace {

/// No sum of a few numbers below this overflows.
constexpr std::int64_t largest = std::int64_t{1} << 48;

Value in_first_group(Value value) {
  value.slopes = {};
  return value;
}

bool is_constant(const Value& value) { return value.common && !value.has_slopes(); }

}  // namespace

std::optional<std::pair<std::int64_t, std::int64_t>> Arithmetic::reach_of(const Slopes& slopes) const {
  std::pair<std::int64_t, std::int64_t> reach;
  for (std::size_t d = 0; d < slopes.size(); ++d) {
    std::int64_t furthest = 0;
    if (__builtin_mul_overflow(slopes.at(d), groups.at(d) - 1, &furthest) || furthest >= largest ||
        furthest <= -largest)
      return std::nullopt;
    (furthest < 0 ? reach.first : reach.second) += furthest;
  }
  return reach;
}

bool Arithmetic::lies_within(const Value& value, std::int64_t least, std::int64_t most) const {
  const auto reach = reach_of(value.slopes);
  if (!reach || !value.is_known()) return false;
  const auto is_within = [&](std::int64_t first) {
    return first >= least - reach->first && first <= most - reach->second;
  };
  if (value.common) return is_within(*value.common);
  for (std::size_t item = 0; item < count; ++item) {
    if (items[item] && !is_within(value[item])) return false;
  }
  return true;
}

bool Arithmetic::fits(const Value& value, const Type* type) const {
  if (type == nullptr) return lies_within(value, -largest, largest);
  const std::uint64_t bits = 8 * type->own_layout.size - (type->is_signed ? 1 : 0);
  const std::int64_t limit = bits < 48 ? std::int64_t{1} << bits : largest;
  return type->is(Type::Kind::integer) && lies_within(value, type->is_signed ? -limit : 0, limit - 1);
}

std::int64_t Arithmetic::greatest(const Value& value) const {
  std::int64_t in_first = value.common.value_or(0);
  for (std::size_t item = 0; !value.common && item < count; ++item) {
    if (items[item]) in_first = std::max(in_first, value[item]);
  }
  return in_first + reach_of(value.slopes).value_or(std::pair(0, largest)).second;
}

bool Arithmetic::is_multiple(const Value& value, std::int64_t of) const {
  for (std::size_t item = 0; of > 1 && item < count; ++item) {
    if (items[item] && value[item] % of != 0) return false;
  }
  return std::ranges::all_of(value.slopes, [&](std::int64_t slope) { return slope % of == 0; });
}

Value Arithmetic::compare_in_all_groups(Operator op, const Value& a, const Value& b) const {
  const Value difference = apply_to_slopes(Operator::subtract, a, b, nullptr);
  const auto reach = reach_of(difference.slopes);
  if (!reach) return {};
  const auto where = [&](Operator test, std::int64_t shift) {
    return apply(test, in_first_group(difference), {-shift}, nullptr);
  };
  const auto holds_throughout = [&](Operator test) {
    return are_same(where(test, reach->first), where(test, reach->second), items, count);
  };
  const bool is_equality = op == Operator::equal || op == Operator::not_equal;
  const bool is_settled =
      is_equality ? holds_throughout(Operator::less) && holds_throughout(Operator::greater) : holds_throughout(op);
  return is_settled ? where(op, 0) : Value{};
}

Value Arithmetic::apply_to_slopes(Operator op, const Value& a, const Value& b, const Type* type) const {
  const bool shifts = op == Operator::shift_left || op == Operator::shift_right;
  if (!fits(a, type) || !fits(b, shifts ? nullptr : type)) return {};
  if (is_comparison(op)) return compare_in_all_groups(op, a, b);
  if (op == Operator::multiply && b.has_slopes()) return is_constant(a) ? apply_to_slopes(op, b, a, type) : Value{};
  const bool is_sum = op == Operator::add || op == Operator::subtract;
  if (!is_sum && !is_constant(b)) return {};
  const std::int64_t number = b.common.value_or(0);
  const auto with = [&](Operator other, std::int64_t operand) {
    return apply_to_slopes(other, a, {.common = operand, .arguments = b.arguments}, type);
  };
  if (shifts && number >= 0 && number < 31)
    return with(op == Operator::shift_left ? Operator::multiply : Operator::divide, std::int64_t{1} << number);
  if (op == Operator::bit_and && number >= 0 && (number & (number + 1)) == 0)
    return with(Operator::remainder, number + 1);
  const bool divides = op == Operator::divide || op == Operator::remainder;
  if (divides && (number <= 0 || !lies_within(a, 0, largest) || !keeps_quotient(a, number))) return {};
  if (!is_sum && !divides && op != Operator::multiply) return {};
  Value result = apply(op, in_first_group(a), in_first_group(b), nullptr);
  for (std::size_t d = 0; d < result.slopes.size(); ++d) {
    const Value slope = apply(op, {a.slopes.at(d)}, {is_sum ? b.slopes.at(d) : number}, nullptr);
    if (!slope.common) return {};
    const bool stays_in_remainder = divides && a.slopes.at(d) % number != 0;
    result.slopes.at(d) = !stays_in_remainder ? *slope.common : op == Operator::remainder ? a.slopes.at(d) : 0;
  }
  return fits(result, type) ? result : Value{};
}

bool Arithmetic::keeps_quotient(const Value& value, std::int64_t divisor) const {
  Slopes uneven = value.slopes;
  for (std::int64_t& slope : uneven) slope = slope % divisor == 0 ? 0 : slope;
  const auto reach = reach_of(uneven);
  for (std::size_t item = 0; reach && uneven != Slopes{} && item < count; ++item) {
    if (items[item] && (value[item] + reach->first) / divisor != (value[item] + reach->second) / divisor) return false;
  }
  return reach.has_value();
}

Value Arithmetic::known_or_cut(const Value& a, const Value& b,
                               const std::function<Value(const Arithmetic&)>& compute) const {
  if (Value result = compute(*this); result.is_known()) return result;
  std::optional<Cut> cut;
  double widest = 0;
  for (std::size_t d = 0; d < groups.size(); ++d) {
    const double width = std::max(std::abs(static_cast<double>(a.slopes.at(d)) - static_cast<double>(b.slopes.at(d))),
                                  a.slopes.at(d) != 0 ? 0.5 : 0) *
                         static_cast<double>(groups.at(d) - 1);
    if (width > widest) std::tie(cut, widest) = std::pair(Cut{d}, width);
  }
  if (!cut) return {};
  const auto is_known_for = [&](std::int64_t first_groups) {
    Arithmetic some = *this;
    some.groups.at(cut->dimension) = first_groups;
    return compute(some).is_known();
  };
  for (std::int64_t too_many = is_known_for(2) ? groups.at(cut->dimension) : 2; too_many - cut->groups > 1;) {
    const std::int64_t middle = (cut->groups + too_many) / 2;
    (is_known_for(middle) ? cut->groups : too_many) = middle;
  }
  return {.cut = cut};
}

Value Arithmetic::least_or_greatest(const Value& a, const Value& b, bool least, const Type& type) const {
  Value takes_a = apply(least ? Operator::less_equal : Operator::greater_equal, a, b, &type);
  if (!takes_a.is_known()) return takes_a;
  Items with_a;
  for (std::size_t item = 0; item < count; ++item) with_a[item] = items[item] && takes_a[item] != 0;
  Value result = with_a == items ? a : with_a.none() ? b : join(a, with_a, b, items & ~with_a, count);
  result.arguments |= takes_a.arguments;
  return result;
}

}  // namespace cldiag::instrument::lockstep
