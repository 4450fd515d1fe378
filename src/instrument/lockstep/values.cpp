#include "instrument/lockstep/values.hpp"

#include <algorithm>

namespace cldiag::instrument::lockstep {
namespace {

using Number = std::optional<std::int64_t>;

/// A ulong is kept as its bits.
std::int64_t wrapped(std::uint64_t bits, const Type& type) {
  if (type.is(Type::Kind::boolean)) return bits != 0 ? 1 : 0;
  const std::uint64_t unused = 64 - 8 * type.own_layout.size;
  return type.is_signed ? static_cast<std::int64_t>(bits << unused) >> unused
                        : static_cast<std::int64_t>(bits << unused >> unused);
}

bool is_less(std::int64_t a, std::int64_t b, const Type* type) {
  return type == nullptr || type->is_signed ? a < b : static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b);
}

Number compare(Operator op, std::int64_t a, std::int64_t b, const Type* type) {
  const bool holds = op == Operator::less            ? is_less(a, b, type)
                     : op == Operator::greater       ? is_less(b, a, type)
                     : op == Operator::less_equal    ? !is_less(b, a, type)
                     : op == Operator::greater_equal ? !is_less(a, b, type)
                                                     : (a == b) == (op == Operator::equal);
  return holds ? 1 : 0;
}

template <class Integer>
Number compute_as(Operator op, Integer a, Integer b) {
  Integer result = 0;
  bool overflows = false;
  if (op == Operator::add) overflows = __builtin_add_overflow(a, b, &result);
  if (op == Operator::subtract) overflows = __builtin_sub_overflow(a, b, &result);
  if (op == Operator::multiply) overflows = __builtin_mul_overflow(a, b, &result);
  if (op == Operator::divide || op == Operator::remainder) {
    if (b == 0 || (std::is_signed_v<Integer> && b == static_cast<Integer>(-1))) return std::nullopt;
    result = op == Operator::divide ? a / b : a % b;
  }
  return overflows && std::is_signed_v<Integer> ? std::nullopt : Number(static_cast<std::int64_t>(result));
}

Number compute(Operator op, std::int64_t a, std::int64_t b, const Type* type) {
  if (is_comparison(op)) return compare(op, a, b, type);
  if (type == nullptr) return compute_as(op, a, b);
  const auto bits = static_cast<std::uint64_t>(a);
  const std::uint64_t shift = static_cast<std::uint64_t>(b) & (8 * type->own_layout.size - 1);
  switch (op) {
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    case Operator::shift_right:
      return type->is_signed ? a >> shift : static_cast<std::int64_t>(bits >> shift);
    case Operator::shift_left:
      return wrapped(bits << shift, *type);
    default:
      break;
  }
  const Number exact = type->is_signed ? compute_as(op, a, b) : compute_as(op, bits, static_cast<std::uint64_t>(b));
  const std::int64_t held = wrapped(static_cast<std::uint64_t>(exact.value_or(0)), *type);
  return !exact || (type->is_signed && held != *exact) ? std::nullopt : Number(held);
}

template <class Compute>
Value for_each_item(const Arithmetic& group, const Value& a, const Value& b, const Compute& compute_one) {
  if (!a.is_known() || !b.is_known() || a.has_slopes() || b.has_slopes()) return {};
  Value result{.arguments = a.arguments | b.arguments};
  if (a.common && b.common) {
    result.common = compute_one(*a.common, *b.common);
    return result;
  }
  std::vector<std::int64_t> own(group.count);
  for (std::size_t item = 0; item < group.count; ++item) {
    const Number one = group.items[item] ? compute_one(a[item], b[item]) : 0;
    if (!one) return {};
    own[item] = *one;
  }
  result.own = std::make_shared<const std::vector<std::int64_t>>(std::move(own));
  return result;
}

/// The result of an operation on these, if one is unknown.
std::optional<Value> unknown_among(std::span<const Value> operands) {
  std::optional<Value> result;
  for (const Value& operand : operands) {
    if (!operand.is_known() && (!result || !operand.cut)) result = Value{.cut = operand.cut};
  }
  return result;
}

}  // namespace

bool is_whole_number(const Type* type) {
  return type != nullptr && (type->is(Type::Kind::integer) || type->is(Type::Kind::boolean));
}

Value Arithmetic::apply(Operator op, const Value& a, const Value& b, const Type* type) const {
  if (!a.is_known() || !b.is_known()) return unknown_among(std::array{a, b}).value_or(Value{});
  if (a.has_slopes() || b.has_slopes())
    return known_or_cut(a, b, [&](const Arithmetic& some) { return some.apply_to_slopes(op, a, b, type); });
  return for_each_item(*this, a, b, [&](std::int64_t x, std::int64_t y) { return compute(op, x, y, type); });
}

Value Arithmetic::convert(const Value& value, const Type& to) const {
  if (!is_whole_number(&to)) return {};
  if (!value.is_known()) return {.cut = value.cut};
  if (value.has_slopes() && to.is(Type::Kind::boolean)) return apply(Operator::not_equal, value, {0}, nullptr);
  if (value.has_slopes())
    return known_or_cut(value, {}, [&](const Arithmetic& some) { return some.fits(value, &to) ? value : Value{}; });
  return for_each_item(*this, value, {0}, [&](std::int64_t x, std::int64_t /*none*/) {
    return Number(wrapped(static_cast<std::uint64_t>(x), to));
  });
}

Value Arithmetic::call(Builtin::Kind function, std::span<const Value> arguments, const Type& type) const {
  using Is = Builtin::Kind;
  if (std::optional<Value> unknown = unknown_among(arguments)) return std::move(*unknown);
  if (function == Is::clamp) {
    // It is undefined where the least value is above the greatest.
    const Value least = for_each_item(*this, arguments[1], arguments[2], [&](std::int64_t low, std::int64_t high) {
      return is_less(high, low, &type) ? std::nullopt : Number(low);
    });
    return call(Is::min, std::array{call(Is::max, std::array{arguments[0], least}, type), arguments[2]}, type);
  }
  if (function == Is::multiply_add24)
    return apply(Operator::add, call(Is::multiply24, arguments, type), arguments[2], &type);
  if (function == Is::multiply24) {
    constexpr std::int64_t limit = std::int64_t{1} << 23;
    const bool is_defined =
        lies_within(arguments[0], -limit, limit - 1) && lies_within(arguments[1], -limit, limit - 1);
    return is_defined ? apply(Operator::multiply, arguments[0], arguments[1], &type) : Value{};
  }
  if (arguments[0].has_slopes() || arguments[1].has_slopes())
    return least_or_greatest(arguments[0], arguments[1], function == Is::min, type);
  return for_each_item(*this, arguments[0], arguments[1], [&](std::int64_t x, std::int64_t y) {
    return Number(is_less(x, y, &type) == (function == Is::min) ? x : y);
  });
}

bool are_same(const Value& a, const Value& b, const Items& items, std::size_t count) {
  if (a.object != b.object || a.is_known() != b.is_known() || a.slopes != b.slopes) return false;
  if (a.common == b.common && a.own == b.own) return true;
  for (std::size_t item = 0; item < count; ++item) {
    if (items[item] && a[item] != b[item]) return false;
  }
  return true;
}

Value join(const Value& a, const Items& with_a, const Value& b, const Items& with_b, std::size_t count) {
  if (a.object != b.object) return {};
  if (!a.is_known() || !b.is_known() || !are_same(a, b, with_a & with_b, count)) return {.object = a.object};
  Value both = a;
  both.arguments |= b.arguments;
  if (a.common == b.common && a.own == b.own) return both;
  std::vector<std::int64_t> own(count);
  for (std::size_t item = 0; item < count; ++item) own[item] = with_a[item] ? a[item] : b[item];
  both.common.reset();
  both.own = std::make_shared<const std::vector<std::int64_t>>(std::move(own));
  return both;
}

}  // namespace cldiag::instrument::lockstep
