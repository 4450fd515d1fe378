#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// The run to show of several: a failure that came only once is still the news.
Result worst_of(std::vector<Result> runs);

}  // namespace cldiag
