// Phrases that the text and the Markdown rendering share.
#pragma once

#include <set>

#include "cldiag/evidence/symptom.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag {

std::string device_title(const Device& device);
std::string watchdog_text(const Watchdog& watchdog);
std::string recovery_text(Recovery recovery);
std::string finding_title(const Finding& finding);
std::string call_text(const CallRecord& call);
/// "-36 from clFinish, then -5 from a read"
std::string short_symptom(const Result& result);
/// "-36 from clFinish"
std::string first_symptom(const Result& result, CallNames names);
/// "no error up to 64 MiB past the end; an error at 256 MiB"
std::string steps_text(const std::vector<Step>& steps);

/// "12 | out[i] = v;", for each line that the finding is about.
Lines source_lines(const Place& place);
/// The same, and for a kernel that is in no file also the nearest lines, up to `reach` on each side.
Lines source_with_surroundings(const Place& place, std::size_t reach);
/// What was ruled out, and what to do next. It leaves out the lines in `said_before`, and adds the others there.
Lines closing_lines(const Finding& finding, std::set<std::string>& said_before);
/// A warning if the program ended well although one of its builds failed; else empty.
std::string failed_build_text(const Result& result);

/// The processes that showed it. One device is named only with `with_devices`.
Lines sighting_lines(const Finding& finding, bool with_devices);

/// All of a finding that stands alone, as in a CI's summary.
Lines finding_text(const Finding& finding);

}  // namespace cldiag
