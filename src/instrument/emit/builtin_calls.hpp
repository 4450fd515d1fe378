// Puts hooks around the built-in functions that access memory.
#pragma once

#include "instrument/emit/accesses.hpp"

namespace cldiag::instrument {

/// For a function that touches a fixed number of bytes through some of its arguments.
std::string pointer_call(FunctionCode& code, AccessWriter& accesses, const Node& node);
/// The same for a store whose value the hooks see after it.
std::string observed_vector_store(FunctionCode& code, AccessWriter& accesses, const Access& access);
/// For a copy, whose length is an argument.
std::string range_call(FunctionCode& code, AccessWriter& accesses, const Node& node);

}  // namespace cldiag::instrument
