#pragma once

#include <string_view>
#include <vector>

namespace cldiag::instrument {

/// Splits C text without comments into words, numbers, quoted literals and single other characters. A line that begins
/// with # is one token if `directives` is set. The tokens point into `source`.
std::vector<std::string_view> tokens_of(std::string_view source, bool directives = false);

bool is_identifier(std::string_view token);

/// The position of the bracket that closes the one at `open`; the size of `source` if none does.
std::size_t closing_bracket(std::string_view source, std::size_t open);

}  // namespace cldiag::instrument
