// OpenCL C's integer types and operations, as the host computes them.
#pragma once

#include <array>
#include <span>

#include "cldiag/base/text.hpp"

namespace cldiag::hunt {

struct Type {
  unsigned bits = 32;
  bool is_signed = false;
  unsigned lanes = 1;

  bool operator==(const Type&) const = default;
  Type scalar() const { return {bits, is_signed}; }
  Type with_sign(bool sign) const { return {bits, sign, lanes}; }
  /// "uchar4"
  std::string name() const;
  std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - bits); }
};

/// The bits of each lane.
using Value = std::array<std::uint64_t, 16>;

/// Of one lane, with that type.
std::string literal(Type scalar, std::uint64_t bits);
/// As convert_T does, or with `saturates` convert_T_sat.
std::uint64_t converted(std::uint64_t bits, Type from, Type to, bool saturates);

/// Its operands and its result have one type, and it is defined for all of their values.
struct Operation {
  enum class Signs : std::uint8_t { any, only_unsigned };

  std::string_view name;
  unsigned operands = 2;
  Signs signs = Signs::any;
  /// In it, $0 to $2 are the operands, $T is the type and $S that of one lane.
  std::string_view pattern;
  std::uint64_t (*compute)(Type, std::uint64_t, std::uint64_t, std::uint64_t) = nullptr;

  std::string source(Type type, const Lines& given) const;
};

std::span<const Operation> operations();

}  // namespace cldiag::hunt
