// Known faults, which --suppress keeps from failing a run.
#pragma once

#include "cldiag/diagnose/finding.hpp"

namespace cldiag {

struct Suppression {
  int line = 0;
  std::optional<Cause> cause;  ///< None for any.
  std::string pattern;
  bool of_gap = false;  ///< It accepts that kernels go unchecked, and suppresses no finding.

  std::string as_written() const;
};

/// Refuses a line that is not CAUSE:PATTERN, with its number.
std::vector<Suppression> parse_suppressions(std::string_view content);

/// Whether the pattern is the whole name of the finding's kernel, of its file or of a function on its stack.
bool suppresses(const Suppression& suppression, const Finding& finding);

/// Whether the line is unchecked:PATTERN, and the pattern is the kernel's whole name.
bool accepts_gap(const Suppression& suppression, const std::string& kernel);

/// The narrowest line that does.
std::string suppression_for(const Finding& finding);

/// Sets `suppression` in each finding of one process that a line matches. Rival guesses go with the first guess.
void mark_suppressed(const std::vector<Suppression>& suppressions, std::vector<Finding>& findings);

}  // namespace cldiag
