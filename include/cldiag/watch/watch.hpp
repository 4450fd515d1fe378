#pragma once

#include <set>

#include "cldiag/diagnose/suppressions.hpp"
#include "cldiag/evidence/capture.hpp"
#include "cldiag/evidence/experiment.hpp"
#include "cldiag/os/process.hpp"
#include "cldiag/protocol/kernel_checks.hpp"
#include "cldiag/protocol/stack.hpp"
#include "cldiag/system/kernel_log.hpp"

namespace cldiag {

struct CaptureSettings {
  std::string folder;  ///< Empty without --capture. The snapshots are kept in it while the program runs.
  bool follows_findings = false;
  std::uint64_t launch = 0;  ///< The chosen one among those of the selected kernels; 0 for none.
  std::uint64_t limit = 0;   ///< In bytes.
};

struct RecordingSettings {
  std::string folder;       ///< Empty outside `record`.
  std::uint64_t limit = 0;  ///< In bytes.
};

struct WatchSettings {
  Lines command;
  bool synchronous = false;
  bool guards = true;
  protocol::KernelChecks checks;
  Lines kernels;
  std::optional<double> timeout;
  double build_limit = 60;  ///< In seconds, for each checked kernel.
  CaptureSettings capture;
  bool host_sites = true;  ///< Whether findings say where in the host's code a call was made.
  std::vector<Suppression> suppressions;
  bool breaks = false;
  std::optional<double> watchdog;  ///< In seconds, in place of what the system says of each device. 0 stands for none.
  RecordingSettings recording;
  std::optional<double> launch_limit;  ///< In seconds.
  bool remarks_on_arithmetic = false;  ///< Its faults are then no findings.
  bool foreign_modules = false;        ///< The files that their debug information names must not be read.
};

/// One process.
struct Watched {
  Experiment experiment;
  Device device;  ///< As far as the layer tells: platform, name, driver and whether it is a CPU.
  LogOwner owner;
  Sighting process;                             ///< With the test that it ran last, or at its failure.
  Lines callers;                                ///< The stack of its first failure.
  bool unseen_work = false;                     ///< Some of what it did went unseen.
  std::map<std::string, std::string> triggers;  ///< Its calls that may set off a known defect, each with its site.
  std::string own_key;        ///< Of the first fault, or open question, that no process had before it.
  std::vector<Fact> remarks;  ///< Faults of arithmetic that are no findings.
  bool has_unchecked_arithmetic = false;
  Lines missing_extensions;  ///< Those for whose lack a build failed.
};

struct WatchedRun {
  /// Each that showed a fault before any other did. The first also has the sums of all: it is the first with a finding
  /// that is not suppressed, or else with any trouble, or else with any work.
  std::vector<Watched> processes;
  std::map<std::string, Sightings> sightings;  ///< By the keys of faults.
  std::set<std::string> used_suppressions;     ///< As they are written.
  Lines fallbacks;  ///< The names of the processes that launched nothing after a failed build.
  os::Exit exit;
  bool saw_calls = false;
  bool ended_by_cldiag = false;  ///< The program itself, or one of its processes that hung.
  std::optional<Capture> capture;
  std::string not_captured;  ///< Why not.
};

/// A process's findings, marked where they are suppressed, each with this one sighting.
std::vector<Finding> findings_of(const Watched& watched, const std::vector<Suppression>& suppressions);

/// The innermost frame of a watched program's stack that is its own, as "main (app.c:88)".
std::string site_name(const protocol::Stack& stack);

/// Runs the program with the layer in it, until it and all of its processes that use OpenCL have ended.
WatchedRun watch_program(const WatchSettings& settings);

}  // namespace cldiag
