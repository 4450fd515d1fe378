#include "symptoms.hpp"

#include "case.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"

namespace cldiag::diagnose {

Lines symptoms(const Case& c) {
  const Evidence& evidence = c.evidence;
  Lines lines;
  std::vector<CallError> errors = evidence.errors;
  if (!evidence.earlier_refusals.empty()) errors.insert(errors.begin(), evidence.earlier_refusals.front());
  if (!errors.empty()) lines.push_back(text("The first error was {}.", error_text(errors.front())));
  Lines later;
  for (std::size_t i = 1; i < errors.size() && i < 4; ++i) later.push_back(error_text(errors[i]));
  if (!later.empty()) lines.push_back(text("Then came {}.", listed(later)));
  const auto during = [](const std::string& call, const std::string& site) {
    return (call.empty() ? "" : " in " + call) + (site.empty() ? "" : " at " + site);
  };
  const auto innermost = [](const Lines& frames) {
    return join({frames.begin(), frames.begin() + std::min<std::ptrdiff_t>(std::ssize(frames), 8)}, "; ");
  };
  if (const auto& crash = evidence.crash) {
    lines.push_back(text("The process ended with {}{}.", crash->signal, during(crash->call, crash->site)));
    if (!crash->backtrace.empty())
      lines.push_back(text("The fault was in {}. The stack, innermost first: {}.",
                           crash->library.empty() ? "code that was compiled at run time" : crash->library,
                           innermost(crash->backtrace)));
  }
  if (const auto& hang = evidence.hang) {
    lines.push_back(text("Nothing moved for {}{}.", duration_text(hang->seconds), during(hang->call, hang->site)));
    if (!hang->backtrace.empty()) lines.push_back(text("The stack, innermost first: {}.", innermost(hang->backtrace)));
  }
  if (!evidence.wrong_result.empty()) lines.push_back(evidence.wrong_result);
  append(lines, evidence.damage);
  // A driver never sees an access that the checks have suppressed.
  if (!c.trouble() && !evidence.with_bounds) lines.emplace_back("The driver reported no error.");
  if (!evidence.callbacks.empty()) lines.push_back("The context callback said: " + evidence.callbacks.front());
  std::vector<Sign> quoted;
  for (const LogSign& found : c.signs()) {
    const bool minor = found.sign == Sign::aftermath || found.sign == Sign::engine_fault;
    if (is_among(found.sign, quoted) || (minor && c.memory_fault_logged())) continue;
    quoted.push_back(found.sign);
    lines.push_back(quote(found));
  }
  if (evidence.control == Control::passed)
    lines.emplace_back(evidence.facts.empty() ? "The control passed."
                                              : "The control, the same work without the fault, passed.");
  if (evidence.control == Control::failed) lines.emplace_back("This was the control, which holds no fault.");
  return lines;
}

}  // namespace cldiag::diagnose
