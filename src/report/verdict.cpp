#include "verdict.hpp"

#include <algorithm>

#include "cldiag/base/names.hpp"
#include "cldiag/diagnose/classify.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

int urgency(const Result& result) {
  if (result.findings.empty()) return 0;
  return result.owner == Owner::driver || result.owner == Owner::hardware    ? 3
         : result.correct_code_failed || result.owner == Owner::installation ? 2
                                                                             : 1;
}

std::string whose(const Result& result) {
  const bool guess = result.findings.front().confidence == Confidence::possible && result.recovery != Recovery::none;
  switch (guess ? Owner::unknown : result.owner.value_or(Owner::unknown)) {
    case Owner::driver:
      return result.recovery == Recovery::none && planted(result)
                 ? "This is the driver's bug, and worth a ticket. A planted fault may make its own context unusable, "
                   "but here new processes failed too."
                 : "This is the driver's bug, and worth a ticket. Code that follows the specification failed.";
    case Owner::hardware:
      return result.findings.front().confidence == Confidence::certain
                 ? "The driver reports trouble with the hardware, so this is not a software bug."
                 : "This points to the hardware, not to the program.";
    case Owner::installation:
      return "This is a fault in this machine's installation, and no reason for a driver ticket.";
    case Owner::system:
      return "The program reached a limit of the system. That is no reason for a driver ticket.";
    case Owner::program:
      if (planted(result))
        return "The fault was planted. The specification allows a faulty program to lose its context or its process, "
               "so this is no reason for a ticket.";
      return result.findings.front().confidence == Confidence::certain
                 ? "This is the program's bug, and no reason for a driver ticket."
                 : "This points to a bug in the program, not in the driver.";
    default:
      return "cldiag cannot tell yet whose bug this is. The finding says what to try next.";
  }
}

}  // namespace

bool planted(const Result& result) {
  return result.observed && result.observed->otherwise_correct && !result.correct_code_failed;
}

const Result* leading_result(const Report& report) {
  const auto most = std::max_element(report.results.begin(), report.results.end(),
                                     [](const Result& a, const Result& b) { return urgency(a) < urgency(b); });
  if (most == report.results.end()) return nullptr;
  return report.results.size() == 1 || urgency(*most) > (report.command == "probe" ? 1 : 0) ? &*most : nullptr;
}

std::string suggested_title(const Report& report) {
  const Result* result = leading_result(report);
  const Device* device = result != nullptr            ? device_of(report, *result)
                         : report.devices.size() == 1 ? &report.devices.front()
                                                      : nullptr;
  const std::string where = device != nullptr ? text(" on {}, driver {}", device->name, device->driver) : "";
  if (result == nullptr || result->findings.empty()) return text("cldiag {}{}", report.command, where);
  const std::string_view cause = name_of(result->findings.front().cause);
  if (result->symptom.empty()) return text("{}{}", cause, where);
  return text("{}{}{} ({})", first_symptom(*result, CallNames::exact),
              result->correct_code_failed ? " in a correct program" : "", where, cause);
}

std::string verdict(const Report& report) {
  const Result* result = leading_result(report);
  if (result != nullptr && result->replay)
    return (result->findings.empty() ? "" : finding_title(result->findings.front()) + ": ") + result->replay->summary;
  if (result != nullptr && !result->findings.empty()) {
    const Finding& first = result->findings.front();
    // A cause's meaning is a statement of fact, which a guess is not.
    const bool guess =
        (first.cause == Cause::unknown || first.confidence == Confidence::possible) && !first.evidence.empty();
    return text("{}: {} {}{}", finding_title(first),
                guess ? std::string_view(first.evidence.front()) : meaning_of(first.cause), whose(*result),
                result->next_command.empty() ? "" : " Run this next: " + result->next_command);
  }
  const auto skipped = [](const Result& one) { return one.outcome == Outcome::skipped; };
  if (std::all_of(report.results.begin(), report.results.end(), skipped)) {
    return report.results.empty() ? "Nothing was run."
                                  : text("Nothing could be examined: {}.", report.results.front().reason);
  }
  if (report.command == "probe") {
    return "The correct code that cldiag ran passed, though it tests only a small part of the driver. Each failure "
           "below was planted. The specification allows a faulty program to lose its context or its process, so these "
           "failures are no reason for a ticket.";
  }
  if (result != nullptr && !result->unchecked.empty())
    return text("The run does not count as checked, since {}.", result->unchecked);
  if (result != nullptr && !result->suppressed.empty())
    return "Nothing wrong was found, apart from the findings that are suppressed.";
  if (result != nullptr && result->exit_status.value_or(0) != 0)
    return text("The program ended with status {}, and cldiag saw no OpenCL fault that accounts for it.",
                *result->exit_status);
  if (result != nullptr && !failed_build_text(*result).empty()) return failed_build_text(*result);
  if (result != nullptr && result->first_error)
    return text("No fault was found, but the program went on after {}.", error_text(*result->first_error));
  return result != nullptr && !result->coverage.empty() ? "Nothing wrong was found. " + result->coverage
                                                        : "Nothing wrong was found.";
}

std::string expected_behaviour(const Result& result) {
  if (!planted(result) || result.findings.empty()) return "Every call succeeds, and the results are right.";
  const Cause cause = result.findings.front().cause;
  if (cause == Cause::work_group_too_large || cause == Cause::local_memory_exceeded)
    return "The launch is refused with an error code, and the context stays usable.";
  return "The faulty process may fail in any way, but the device keeps working for other processes.";
}

}  // namespace cldiag
