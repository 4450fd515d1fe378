#include "hunt/integers.hpp"

#include <algorithm>
#include <bit>

namespace cldiag::hunt {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;
using Bits = std::uint64_t;

Wide number(Type type, Bits bits) {
  const bool is_negative = type.is_signed && (bits >> (type.bits - 1) & 1) != 0;
  return is_negative ? Wide{bits} - (Wide{1} << type.bits) : Wide{bits};
}

Bits wrapped(Type type, Wide value) { return static_cast<Bits>(value) & type.mask(); }

Bits saturated(Type type, Wide value) {
  const Wide most = type.is_signed ? type.mask() >> 1 : type.mask();
  return wrapped(type, std::clamp(value, type.is_signed ? -most - 1 : 0, most));
}

Bits high_half(Type type, Bits a, Bits b) {
  return type.is_signed ? wrapped(type, number(type, a) * number(type, b) >> type.bits)
                        : static_cast<Bits>(UnsignedWide{a} * b >> type.bits);
}

Bits saturated_product(Type type, Bits a, Bits b, Bits c) {
  if (type.is_signed) return saturated(type, number(type, a) * number(type, b) + number(type, c));
  return static_cast<Bits>(std::min<UnsignedWide>(UnsignedWide{a} * b + c, type.mask()));
}

Bits rotated(Type type, Bits a, Bits b) {
  const Bits by = b % type.bits;
  return by == 0 ? a : (a << by | a >> (type.bits - by)) & type.mask();
}

using enum Operation::Signs;
#define CLDIAG_IS(result) \
  []([[maybe_unused]] Type t, Bits a, [[maybe_unused]] Bits b, [[maybe_unused]] Bits c) -> Bits { return result; }
// Signed arithmetic may not overflow, so sums, products and left shifts are of unsigned types only.
constexpr Operation all_operations[] = {
    {"+", 2, only_unsigned, "($0 + $1)", CLDIAG_IS(a + b)},
    {"-", 2, only_unsigned, "($0 - $1)", CLDIAG_IS(a - b)},
    {"*", 2, only_unsigned, "($W$0 * $1)", CLDIAG_IS(a* b)},
    {"&", 2, any, "($0 & $1)", CLDIAG_IS(a& b)},
    {"|", 2, any, "($0 | $1)", CLDIAG_IS(a | b)},
    {"^", 2, any, "($0 ^ $1)", CLDIAG_IS(a ^ b)},
    {"~", 1, any, "(~$0)", CLDIAG_IS(~a)},
    {"<<", 2, only_unsigned, "($0 << ($1 & ($S)7))", CLDIAG_IS(a << (b & 7))},
    {">>", 2, any, "($0 >> ($1 & ($S)7))", CLDIAG_IS(wrapped(t, number(t, a) >> (b & 7)))},
    {"/", 2, any, "($0 / ($1 & ($S)127 | ($S)1))", CLDIAG_IS(wrapped(t, number(t, a) / Wide{(b & 127) | 1}))},
    {"%", 2, any, "($0 % ($1 & ($S)127 | ($S)1))", CLDIAG_IS(wrapped(t, number(t, a) % Wide{(b & 127) | 1}))},
    {"?:", 3, any, "($0 < $1 ? $2 : $0)", CLDIAG_IS(number(t, a) < number(t, b) ? c : a)},
    {"min", 2, any, "min($0, $1)", CLDIAG_IS(number(t, a) < number(t, b) ? a : b)},
    {"max", 2, any, "max($0, $1)", CLDIAG_IS(number(t, a) < number(t, b) ? b : a)},
    {"add_sat", 2, any, "add_sat($0, $1)", CLDIAG_IS(saturated(t, number(t, a) + number(t, b)))},
    {"sub_sat", 2, any, "sub_sat($0, $1)", CLDIAG_IS(saturated(t, number(t, a) - number(t, b)))},
    {"hadd", 2, any, "hadd($0, $1)", CLDIAG_IS(wrapped(t, (number(t, a) + number(t, b)) >> 1))},
    {"rhadd", 2, any, "rhadd($0, $1)", CLDIAG_IS(wrapped(t, (number(t, a) + number(t, b) + 1) >> 1))},
    {"mul_hi", 2, any, "mul_hi($0, $1)", CLDIAG_IS(high_half(t, a, b))},
    {"mad_hi", 3, only_unsigned, "mad_hi($0, $1, $2)", CLDIAG_IS(high_half(t, a, b) + c)},
    {"mad_sat", 3, any, "mad_sat($0, $1, $2)", CLDIAG_IS(saturated_product(t, a, b, c))},
    {"rotate", 2, only_unsigned, "rotate($0, $1)", CLDIAG_IS(rotated(t, a, b))},
    {"clz", 1, any, "clz($0)", CLDIAG_IS(std::countl_zero(a) - (64 - t.bits))},
    {"popcount", 1, any, "popcount($0)", CLDIAG_IS(std::popcount(a))},
    {"bitselect", 3, any, "bitselect($0, $1, $2)", CLDIAG_IS((a & ~c) | (b & c))},
    {"select", 3, any, "select($0, $1, $2)", CLDIAG_IS((t.lanes == 1 ? c : c >> (t.bits - 1)) != 0 ? b : a)},
    // The difference of two signed numbers may not fit, which leaves it undefined in OpenCL 3.0.
    {"abs_diff", 2, only_unsigned, "abs_diff($0, $1)", CLDIAG_IS(a > b ? a - b : b - a)},
};
#undef CLDIAG_IS

}  // namespace

std::string Type::name() const {
  return text("{}{}{}", is_signed ? "" : "u",
              bits == 8    ? "char"
              : bits == 16 ? "short"
              : bits == 32 ? "int"
                           : "long",
              lanes > 1 ? std::to_string(lanes) : "");
}

std::string literal(Type scalar, std::uint64_t bits) {
  const auto value = static_cast<std::int64_t>(number(scalar, bits));
  const char* const suffix = scalar.bits == 64 ? "L" : "";
  if (scalar.bits < 32) return text("({}){}", scalar.name(), value);
  if (!scalar.is_signed) return text("{}U{}", bits, suffix);
  // The least value has no literal, since its magnitude does not fit.
  if (bits == (scalar.mask() >> 1) + 1) return text("({}{} - 1)", value + 1, suffix);
  return value < 0 ? text("({}{})", value, suffix) : text("{}{}", value, suffix);
}

std::uint64_t converted(std::uint64_t bits, Type from, Type to, bool saturates) {
  return saturates ? saturated(to, number(from, bits)) : wrapped(to, number(from, bits));
}

std::string Operation::source(Type type, const Lines& given) const {
  // A narrow scalar is promoted to int, in which a product can overflow.
  const bool is_promoted = type.lanes == 1 && type.bits < 32;
  std::string all =
      replaced(replaced(std::string(pattern), "$W", is_promoted ? "(uint)" : ""), "$S", type.scalar().name());
  for (std::size_t i = 0; i < given.size(); ++i) all = replaced(all, text("${}", i), given[i]);
  return is_promoted && pattern.starts_with('(') ? text("({}){}", type.name(), all) : all;
}

std::span<const Operation> operations() { return all_operations; }

}  // namespace cldiag::hunt
