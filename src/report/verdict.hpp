// Which result matters most, and whose bug it is.
#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// Whether its findings are those of a reproducer's own fault.
bool planted(const Result& result);

/// The result that a reader must see first; null if there is none.
const Result* leading_result(const Report& report);

std::string suggested_title(const Report& report);
std::string verdict(const Report& report);
std::string expected_behaviour(const Result& result);

}  // namespace cldiag
