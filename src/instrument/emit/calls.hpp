#pragma once

#include "instrument/emit/origins.hpp"

namespace cldiag::instrument {

/// A call of one of the program's functions, with the hidden arguments of its checked copy. With `by_all`, work-items
/// that are switched off make the call too, and pass zeros.
Text function_call(FunctionCode& code, OriginWriter& origins, const Node& node, bool by_all = false);

/// `own_text` stands for the call itself, and the hooks run after it.
std::string collective_call(const FunctionCode& code, const Node& node, const std::string& own_text);

}  // namespace cldiag::instrument
