#pragma once

#include "cldiag/diagnose/classify.hpp"
#include "cldiag/diagnose/finding.hpp"
#include "cldiag/evidence/experiment.hpp"
#include "cldiag/evidence/replay.hpp"
#include "cldiag/evidence/system.hpp"
#include "cldiag/reproducers/catalogue.hpp"

namespace cldiag {

/// The report format's version. docs/report-format.md says when it changes.
constexpr int report_schema = 1;

struct Repeats {
  int runs = 0;
  int same = 0;  ///< How many of them ended as the one that is shown.
};

/// A reproducer that gave the same error as a user's log.
struct Match {
  std::string name;
  std::string device;
  Cause cause = Cause::unknown;
  std::string symptom;
};

struct Change {
  std::string subject;
  std::string before;
  std::string after;
};

/// What the classifier makes of the symptoms alone.
struct OutsideView {
  Cause cause = Cause::unknown;
  Confidence confidence = Confidence::possible;
};

struct Result {
  std::string name;
  std::string device;
  Outcome outcome = Outcome::ok;
  std::string reason;  ///< For `skipped`.
  std::optional<double> seconds;
  std::optional<std::uint64_t> enqueues;
  std::optional<double> enqueues_per_second;
  std::optional<CallError> first_error;
  std::optional<Recovery> recovery;
  std::vector<Finding> findings;
  std::string symptom;
  std::optional<OutsideView> from_outside;
  bool correct_code_failed = false;
  bool interrupted = false;
  Lines remarks;
  Lines notes;
  Values parameters;
  Values measurements;
  std::vector<Step> steps;
  std::vector<Trial> trials;
  std::vector<CallRecord> last_calls;
  std::optional<Evidence> observed;
  std::optional<Owner> owner;
  std::optional<Repeats> repeats;
  std::string command;  ///< Repeats just this result.
  std::string kernel_source;
  std::map<std::string, std::string> reproducer_files;
  Lines other_log_lines;
  Lines meaning;  ///< Of the first error's code.
  std::vector<Match> matches;
  std::optional<int> exit_status;  ///< Of a watched program.
  std::vector<PendingLaunch> launches;
  std::vector<CallError> refused;
  std::vector<KernelCoverage> kernels;
  Lines not_covered;
  std::string next_command;  ///< From `explain`.
  std::string coverage;
  std::vector<Finding> suppressed;
  Lines unused_suppressions;
  std::string unchecked;  ///< Why --require-checked has failed the run.
  std::optional<Replay> replay;
  std::string capture;  ///< The folder that `watch` or `reduce` wrote.
  std::vector<KernelTiming> timings;
};

struct ParameterInfo {
  std::string name;
  std::string meaning;
  double usual = 0;
  double quick = 0;
  double least = 0;
  double most = 0;
};

struct ReproducerInfo {
  std::string name;
  std::string summary;
  std::string risk;
  bool in_probe = true;
  std::vector<ParameterInfo> parameters;
};

struct Report {
  int schema = report_schema;
  std::string command;
  std::string version;
  std::string command_line;
  std::string date;
  bool interrupted = false;
  Lines notes;
  System system;
  std::vector<Device> devices;
  std::vector<Result> results;
  std::vector<ReproducerInfo> reproducers;
  std::optional<std::vector<Change>> changes;
  Lines existing_files;  ///< The words of the command lines that named files where the report was made.
};

/// Diagnoses an experiment.
Result make_result(const std::string& name, const std::string& device, const Experiment& experiment);

inline bool shows_known_defect(const Result& result) {
  return !result.findings.empty() && !result.findings.front().known.empty();
}

/// Whether it is made of the reports of several runs.
bool is_merged(const Result& result);

std::optional<double> measured(const Result& result, const std::string& key);

/// A device with no id gives the results that belong to none.
std::vector<const Result*> results_on(const Report& report, const Device& device);
const Device* device_of(const Report& report, const Result& result);

}  // namespace cldiag
