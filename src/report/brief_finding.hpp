#pragma once

#include "cldiag/diagnose/finding.hpp"
#include "page.hpp"

namespace cldiag {

/// Shows a finding with the lines that close it. With `is_brief` it keeps to 12 lines, and returns whether it left out
/// any. The first sentence, the source and the first step always stay.
bool show_finding(Page& page, const Finding& finding, std::size_t indent, const Lines& closing, bool is_brief);

}  // namespace cldiag
