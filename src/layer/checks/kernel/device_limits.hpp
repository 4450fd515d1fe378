#pragma once

#include "layer/checks/kernel/attempt.hpp"
#include "layer/checks/kernel/pacing.hpp"
#include "layer/checks/kernel/trial_run.hpp"

namespace cldiag::layer {

/// Tells whether a checked launch stays within what its device allows. Called without the session's lock.
class DeviceLimits {
 public:
  DeviceLimits(Session& session, Pacing& pacing, Definedness& definedness)
      : session_(session), pacing_(pacing), definedness_(definedness) {}

  /// Whether the bounds of its loops keep it below the watchdog's limit. Sets the share of groups that may run at once.
  bool is_safe_by_its_source(Attempt& attempt);
  /// The time of the original in a trial run, if it could have one.
  std::optional<double> time_settled(Attempt& attempt);
  /// llvmpipe ends a work-item's loops after 65,535 rounds in all, and the checks' own loops count toward that.
  bool keeps_all_rounds(Attempt& attempt);
  /// For a checked launch that was refused. NVIDIA's compiler takes up to 255 registers for each work-item, which is
  /// too many for a large group. Returns whether such launches get a form with fewer from now on.
  bool limit_registers(Attempt& attempt);
  /// 0 unless that has set a limit.
  std::uint32_t most_registers(const Launch& launch);

 private:
  std::optional<TrialRun> start_trial(Attempt& attempt);
  std::optional<double> time_original(Attempt& attempt);

  Session& session_;
  Pacing& pacing_;
  Definedness& definedness_;
  /// By program, kernel and size of group.
  std::map<std::tuple<std::uint64_t, std::string, std::uint64_t>, std::uint32_t> registers_;
};

}  // namespace cldiag::layer
