#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// In bytes.
constexpr std::size_t largest_report = 256 << 20;

/// Refuses a report that is too large to be read back.
std::string to_json(Report report);

/// Refuses a text that does not begin as JSON does.
void check_report_start(std::string_view start);

/// Refuses anything but a whole report of a known schema, and names what is wrong and where.
Report report_from_json(std::string_view source);

}  // namespace cldiag
