#pragma once

#include <cstdint>

namespace cldiag::instrument {

enum class Operator : std::uint8_t {
  none,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
  comma,
  negate,
  logical_not,
};

constexpr bool is_comparison(Operator op) {
  using enum Operator;
  return op == less || op == less_equal || op == greater || op == greater_equal || op == equal || op == not_equal;
}

constexpr bool is_logical(Operator op) { return op == Operator::logical_and || op == Operator::logical_or; }

}  // namespace cldiag::instrument
