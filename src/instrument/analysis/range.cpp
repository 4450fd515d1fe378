#include "instrument/analysis/range.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace cldiag::instrument {
namespace {

constexpr std::int64_t infinite = Range::infinite;

std::int64_t times(std::int64_t a, std::int64_t b) {
  const double product = static_cast<double>(a) * static_cast<double>(b);
  return std::abs(product) < 0x1p60 ? a * b : product < 0 ? -infinite : infinite;
}

bool is_small(std::int64_t value) { return std::abs(value) < infinite / 4; }

bool is_small(const Range& range) {
  return is_small(range.low) && is_small(range.high) && is_small(range.rest_low) && is_small(range.rest_high) &&
         std::all_of(range.slopes.begin(), range.slopes.end(), [](std::int64_t slope) { return is_small(slope); });
}

/// Forgets how the value depends on the work-item.
Range flat(Range range) {
  range.slopes = {};
  range.rest_low = range.low;
  range.rest_high = range.high;
  return range;
}

Range add(const Range& a, const Range& b) {
  Range sum{a.low + b.low,           a.high + b.high,          std::gcd(a.step, b.step), {},
            a.rest_low + b.rest_low, a.rest_high + b.rest_high};
  std::transform(a.slopes.begin(), a.slopes.end(), b.slopes.begin(), sum.slopes.begin(), std::plus());
  return sum;
}

Range multiply(const Range& a, const Range& b) {
  if (a.is_single() && !b.is_single()) return multiply(b, a);
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  Range product = flat({low, high, times(a.step, b.step)});
  if (!b.is_single()) return product;
  std::tie(product.rest_low, product.rest_high) = std::minmax({times(a.rest_low, b.low), times(a.rest_high, b.low)});
  for (std::size_t i = 0; i < a.slopes.size(); ++i) product.slopes.at(i) = times(a.slopes.at(i), b.low);
  return product;
}

/// These also work where an operand has no upper bound.
Range shrinking(Operator op, const Range& a, const Range& b) {
  const bool positive = a.low >= 0 && b.low > 0;
  if (op == Operator::divide && positive)
    return Range::between(a.low / b.high, a.high < infinite ? a.high / b.low : infinite);
  if (op == Operator::remainder && positive)
    return a.high < b.low ? a : Range::between(0, b.high < infinite ? std::min(a.high, b.high - 1) : a.high);
  if (op == Operator::remainder && b.low > 0 && b.high < infinite) return Range::between(1 - b.high, b.high - 1);
  if (op == Operator::bit_and && (a.low >= 0 || b.low >= 0))
    return Range::between(0, std::min(a.low >= 0 ? a.high : infinite, b.low >= 0 ? b.high : infinite));
  return {};
}

/// It rounds down, where a division would round toward zero.
Range shifted_right(const Range& a, const Range& counts) {
  return Range::between(a.low > -infinite ? std::min(a.low >> counts.low, a.low >> counts.high) : -infinite,
                        a.high < infinite ? std::max(a.high >> counts.low, a.high >> counts.high) : infinite);
}

Range apply_plainly(Operator op, const Range& a, const Range& b, const Type* type) {
  if (op == Operator::shift_left || op == Operator::shift_right) {
    const auto bits = static_cast<std::int64_t>(std::min<std::uint64_t>(type->layout().size * 8, 60));
    if (b.low < 0 || b.high >= bits)
      return op == Operator::shift_right && a.low >= 0 ? Range::between(0, a.high) : Range{};
    if (op == Operator::shift_right) return shifted_right(a, b);
    const Range factor = b.is_single() ? Range::exactly(std::int64_t{1} << b.low)
                                       : Range::between(std::int64_t{1} << b.low, std::int64_t{1} << b.high);
    return apply_plainly(Operator::multiply, a, factor, type);
  }
  const bool bitwise = op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor;
  if (!is_small(a) || !is_small(b)) return shrinking(op, a, b);
  if (a.is_single() && b.is_single() &&
      (bitwise || (b.low != 0 && (op == Operator::divide || op == Operator::remainder)))) {
    return Range::exactly(op == Operator::bit_and  ? a.low & b.low
                          : op == Operator::bit_or ? a.low | b.low
                          : bitwise                ? a.low ^ b.low
                          : op == Operator::divide ? a.low / b.low
                                                   : a.low % b.low);
  }
  if (bitwise && op != Operator::bit_and && a.low >= 0 && b.low >= 0)
    return Range::between(
        0, static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::max(a.high, b.high)) + 1)) - 1);
  const Range result = op == Operator::add        ? add(a, b)
                       : op == Operator::subtract ? add(a, multiply(b, Range::exactly(-1)))
                       : op == Operator::multiply ? multiply(a, b)
                                                  : shrinking(op, a, b);
  return is_small(result) ? result : Range{};
}

}  // namespace

Range Range::between(std::int64_t low, std::int64_t high, std::uint64_t arguments) {
  return {low, high, low == high ? std::abs(low) : 1, {}, low, high, arguments};
}

Range Range::exactly(std::int64_t value, std::uint64_t arguments) {
  return value > -infinite / 4 && value < infinite / 4 ? between(value, value, arguments) : Range{};
}

Range Range::of(const Type* type) {
  if (type != nullptr && type->is(Type::Kind::boolean)) return between(0, 1);
  if (type == nullptr || !type->is(Type::Kind::integer)) return {};
  const std::uint64_t bits = type->own_layout.size * 8;
  if (bits >= 64) return between(type->is_signed ? -infinite : 0, infinite);
  const std::int64_t count = std::int64_t{1} << bits;
  return type->is_signed ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

bool Range::fits(const Type* type) const {
  const Range all = of(type);
  return type != nullptr && (type->is(Type::Kind::integer) || type->is(Type::Kind::boolean)) && is_bounded() &&
         low >= all.low && high <= all.high;
}

Range unite(const Range& a, const Range& b) {
  const Range both{
      std::min(a.low, b.low),           std::max(a.high, b.high),           std::gcd(a.step, b.step), a.slopes,
      std::min(a.rest_low, b.rest_low), std::max(a.rest_high, b.rest_high), a.arguments | b.arguments};
  return a.slopes == b.slopes ? both : flat(both);
}

Range narrow(Range range, const Range& limit) {
  if (limit.low <= range.low && limit.high >= range.high) return range;
  range.low = std::max(range.low, limit.low);
  range.high = std::min(range.high, limit.high);
  if (range.step > 1 && range.low > -infinite) range.low += (range.step - range.low % range.step) % range.step;
  if (range.step > 1 && range.high < infinite) range.high -= (range.high % range.step + range.step) % range.step;
  range.arguments |= limit.arguments;
  return range.slopes == Axes{} ? flat(range) : range;
}

Range widen(const Range& before, const Range& after, const Type* type) {
  Range wide = unite(before, after);
  const Range all = Range::of(type);
  if (wide.low == before.low && wide.high == before.high && wide.rest_low == before.rest_low &&
      wide.rest_high == before.rest_high)
    return wide;
  if (wide.low < before.low) wide.low = wide.low >= 0 ? 0 : all.low;
  if (wide.high > before.high) wide.high = all.high;
  return flat(wide);
}

Range convert(const Range& range, const Type* type) { return range.fits(type) ? range : Range::of(type); }

Range apply(Operator op, const Range& a, const Range& b, const Type* type) {
  Range result = apply_plainly(op, a, b, type);
  result.arguments = a.arguments | b.arguments;
  return result;
}

Range minimum(const Range& a, const Range& b) {
  return Range::between(std::min(a.low, b.low), std::min(a.high, b.high), a.arguments | b.arguments);
}

Range maximum(const Range& a, const Range& b) {
  return Range::between(std::max(a.low, b.low), std::max(a.high, b.high), a.arguments | b.arguments);
}

Range satisfying(Operator op, const Range& a, const Range& b) {
  Range limit = Range::between(-infinite, infinite, b.arguments);
  const std::int64_t strict = op == Operator::less || op == Operator::greater ? 1 : 0;
  if ((op == Operator::less || op == Operator::less_equal || op == Operator::equal) && b.high < infinite)
    limit.high = b.high - strict;
  if ((op == Operator::greater || op == Operator::greater_equal || op == Operator::equal) && b.low > -infinite)
    limit.low = b.low + strict;
  if (op == Operator::not_equal && b.is_single() && b.low == a.low) limit.low = b.low + 1;
  if (op == Operator::not_equal && b.is_single() && b.low == a.high) limit.high = b.low - 1;
  return narrow(a, limit);
}

Operator negated(Operator comparison) {
  switch (comparison) {
    case Operator::less:
      return Operator::greater_equal;
    case Operator::less_equal:
      return Operator::greater;
    case Operator::greater:
      return Operator::less_equal;
    case Operator::greater_equal:
      return Operator::less;
    case Operator::equal:
      return Operator::not_equal;
    default:
      return Operator::equal;
  }
}

Operator mirrored(Operator comparison) {
  switch (comparison) {
    case Operator::less:
      return Operator::greater;
    case Operator::less_equal:
      return Operator::greater_equal;
    case Operator::greater:
      return Operator::less;
    case Operator::greater_equal:
      return Operator::less_equal;
    default:
      return comparison;
  }
}

}  // namespace cldiag::instrument
