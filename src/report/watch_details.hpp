#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// The launches in flight, the refused calls, the times, and what was and was not checked.
Lines watch_lines(const Result& result, bool is_brief);

}  // namespace cldiag
