// A report is made to be posted. Of what came from the user's program, it keeps only what is known to be harmless.
#pragma once

#include "cldiag/report/model.hpp"
#include "removed_words.hpp"

namespace cldiag {

/// How `doctor` introduces a line of output among a finding's evidence.
constexpr std::string_view printed_label = "It printed: ";

/// Filters the command lines, the tests' names and the program's output. Returns what the command lines lost.
RemovedWords keep_harmless(Report& report);

}  // namespace cldiag
