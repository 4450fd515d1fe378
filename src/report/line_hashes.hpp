#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag {

/// For each line of a file, the `primaryLocationLineHash` by which GitHub follows an alert from commit to commit.
/// GitHub's upload action computes the same, and warns of any other value.
Lines line_hashes(std::string_view content);

/// A value of the same form for any other text.
std::string text_hash(std::string_view value);

}  // namespace cldiag
