#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag {

/// The first argument with which a shell asks: `cldiag __complete WORD...`
constexpr std::string_view completion_argument = "__complete";

/// Prints what the last of the words may become, a choice a line. False, with none, where a file's name is due.
bool print_completions(const Lines& words);

}  // namespace cldiag
