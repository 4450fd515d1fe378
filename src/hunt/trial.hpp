// Runs generated programs on one device, and makes sure of a failure before a driver is blamed for it.
#pragma once

#include "cldiag/hunt/hunt.hpp"
#include "replay/whole_run/playback.hpp"

namespace cldiag::hunt {

struct Failure {
  replay::Playback run;
  std::uint64_t call = 0;  ///< The one that failed, or gave wrong data.

  /// The same for two failures of one kind.
  std::string signature() const { return run.failed() ? run.signature() : "wrong results"; }
};

class Trial {
 public:
  Trial(const Settings& settings, Device device) : settings_(settings), device_(std::move(device)) {}

  const Device& device() const { return device_; }
  /// With `is_hasty`, a CPU driver gets little time to compile, so a hang has to be confirmed without.
  replay::Playback run(const recording::Recording& recording, bool is_hasty = true) const;
  /// Nothing if the run was right, or says nothing.
  static std::optional<Failure> failure_in(const recording::Recording& recording, replay::Playback run);

  /// The result for a small program, with a finding if it still fails. It is run again only if `may_repeat`.
  Result judge(const recording::Recording& recording, Failure failure, bool may_repeat) const;

 private:
  std::string doubt(const recording::Recording& recording, const Failure& failure, Lines& evidence) const;

  const Settings& settings_;
  Device device_;
  os::TemporaryFolder cache_;
};

}  // namespace cldiag::hunt
