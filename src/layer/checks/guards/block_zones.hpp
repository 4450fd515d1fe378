#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// Gives blocks of shared virtual memory their guard zones. Needs the session's lock.
class BlockZones {
 public:
  BlockZones(Session& session, GuardTable& guards) : session_(session), guards_(guards) {}

  /// Before the allocation, and after it.
  void ask_for_zone(const Call& call, AllocateShared& block);
  void guard_block(const Call& call, const AllocateShared& wanted);

 private:
  Session& session_;
  GuardTable& guards_;
  std::map<const Call*, ZoneBudget::Grant> granted_;  ///< For the blocks that are being allocated.
};

}  // namespace cldiag::layer
