// Plays a recording in several ways on each device, and says where it first goes wrong and whose fault that is.
#pragma once

#include "cldiag/replay/replay.hpp"
#include "replay/whole_run/playback.hpp"

namespace cldiag::replay {

/// A failure that no single launch shows.
struct SequenceFailure {
  Playback run;  ///< For wrong data it has ended well.
  Repeats rate;
  /// Where a transfer leaves wrong memory, a read of it that makes the wrong data reach the host.
  std::optional<Call> revealing_read;
};

/// One thing that is wrong with the run.
struct Anomaly {
  std::uint64_t call = 0;
  Result result;  ///< With its findings, and a `replay` that has its verdict.
  // What a reduction starts from, if anything.
  std::optional<Capture> launch;
  std::optional<SequenceFailure> sequence;
};

struct Examination {
  std::vector<Anomaly> anomalies;  ///< The first is the answer.
  std::vector<ReplayRow> rows;
  Lines notes;
  Values measurements;
  Lines sound_devices;            ///< Those that play it to its end.
  std::optional<Device> checker;  ///< One on which the checks cover all of it.
  bool has_run = false;           ///< On its own device if that is here, and else on any.
};

/// What the steps of an examination share.
class Examiner {
 public:
  Examiner(const Recording& its_recording, const Settings& its_settings, Consent& its_consent);

  const Recording& recording;
  const Settings& settings;
  Consent& consent;
  Examination found;
  /// Why the checks do not clear the program; empty if they do.
  std::string unchecked = "they did not run";
  bool has_program_fault = false;

  const PlaybackRunner& runner() const { return runner_; }
  /// Asks for consent if the recording is known to fail.
  Playback play(PlaybackPlan plan);
  void add_row(const Playback& run, std::string detail, bool differs = false);

  /// "call 57, a clEnqueueCopyBuffer at main (app.c:88)"
  std::string call_text(std::uint64_t number) const;
  /// With the call's site, and for a launch its number and kernel.
  void place(std::uint64_t number, Place& place) const;
  /// Judges one launch or build with the experiments for captures. False if it does not fail alone.
  bool add_launch(std::uint64_t call, Capture capture, const std::string& introduction);

 private:
  os::TemporaryFolder cache_;
  PlaybackRunner runner_;
  Risk risk_ = Risk::none;
};

/// A finding that stands alone, with the verdict that follows from it.
Result result_of(Finding finding, const Device& device, Outcome outcome, const std::string& symptom);

/// The runs are those of one device, of which some have failed.
void examine_failure(Examiner& examiner, const std::vector<Playback>& runs, const std::vector<Playback>& others);
/// `sound` has one run as recorded for each device that plays it to its end, the leading device first.
void compare_commands(Examiner& examiner, const std::vector<Playback>& sound);

Examination examine(const Recording& recording, const Settings& settings, Consent& consent);
Result to_result(const Examination& examination, const Settings& settings, const std::string& name);

}  // namespace cldiag::replay
