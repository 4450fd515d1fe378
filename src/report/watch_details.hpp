#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// The launches in flight, the refused calls, and what was and was not checked.
Lines watch_lines(const Result& result);

}  // namespace cldiag
