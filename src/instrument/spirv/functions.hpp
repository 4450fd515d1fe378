#pragma once

#include "instrument/spirv/code.hpp"

namespace cldiag::instrument::spirv {

/// The formula for an instruction that OpenCL C has as a built-in function. It refuses any other.
std::string function_formula(const Code& code, const Value& value);

/// The same for OpenCL.std, for groups and for images.
std::string standard_formula(const Value& value);
std::string assert_formula(const Value& value);
std::string group_formula(const Value& value);
std::string image_formula(const Value& value);

/// An operand that is an address, as a pointer to such elements.
std::string pointer_to(const Value& value, std::size_t index, const std::string& element);
/// The value of an operand that has to be constant, such as a scope.
std::int64_t constant_operand(const Value& value, std::size_t index);

}  // namespace cldiag::instrument::spirv
