#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// GitHub refuses a longer issue.
constexpr std::size_t markdown_limit = 65536;

/// A ticket: the verdict first, the details folded, and never longer than the limit. Unless it is `verbose`, a
/// probe's has details only of what failed and was not planted.
std::string to_markdown(const Report& report, bool verbose = false);

}  // namespace cldiag
