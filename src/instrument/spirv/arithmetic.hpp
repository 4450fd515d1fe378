// What the instructions without effects compute. A formula is OpenCL C in which $0, $1 and so on, up to $z, stand for
// the operands.
#pragma once

#include "instrument/spirv/code.hpp"

namespace cldiag::instrument::spirv {

bool is_arithmetic(const std::string& op);

/// None unless its operands are constant integers and its result is defined.
std::optional<std::int64_t> folded(const Value& value);

/// With `may_be_unused` it is written so that no check can object to it: the optimiser computes results ahead of the
/// condition that keeps them valid.
std::string arithmetic_formula(const Value& value, bool may_be_unused);

// Parts of formulas.
std::string operand_text(std::size_t index);
std::string unsigned_operand(const Value& value, std::size_t index);
/// The same bits as that type.
std::string retyped(const std::string& code, const Shape& shape, bool is_unsigned = false);
/// An operand that is an address, as a pointer of the module's own address space.
std::string pointer_in(const Value& value, std::size_t index, AddressSpace space);

}  // namespace cldiag::instrument::spirv
