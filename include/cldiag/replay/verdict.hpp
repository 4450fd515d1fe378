// Says from the runs of a capture whether the kernel or a driver is at fault. These are pure functions.
#pragma once

#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/replay/run.hpp"
#include "cldiag/report/model.hpp"

namespace cldiag::replay {

struct Evaluation {
  const Capture& capture;
  std::vector<Run> runs;
  std::optional<KernelFacts> facts;
  double tolerance = usual_tolerance;
  bool devices_chosen = false;        ///< The machine may have others.
  std::optional<Finding> unportable;  ///< What the experiments with its arithmetic have shown.
  std::vector<ReplayRow> experiments;
};

/// Its pointers lead into the evaluation's runs.
struct Verdict {
  Blame blame = Blame::unknown;
  std::string summary;
  std::vector<Finding> findings;
  Lines notes;
  const Run* failing = nullptr;
  const Run* reference = nullptr;  ///< One whose results count as right.
  const Run* checked = nullptr;    ///< One in which all of the kernel was checked, with no finding.
  std::optional<Difference> difference;
  Repeats rate;  ///< Of the failing device's runs.

  bool is_tied() const { return difference && difference->undecided; }
};

Verdict judge(const Evaluation& evaluation);

/// On another device than the program's, such a finding only says that the work does not suit it.
bool is_limit(Cause cause);
/// Whether work with a finding of this name can hang a GPU.
bool may_hang(std::string_view cause);

/// The findings of a checked run that are more than a guess from its symptoms, and do not blame the driver.
std::vector<Finding> faults_seen(const Run& run);

/// With the table of what ran. `name` is the command's.
Result to_result(const Evaluation& evaluation, const Verdict& verdict, const std::string& name);

}  // namespace cldiag::replay
