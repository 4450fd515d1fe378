#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// A buffer that lies in a larger one leaves the device only if that larger one does, so that is what is migrated.
/// Where the driver cannot do that, the few and small buffers that are sub-buffers stay where they are.
class Migrations {
 public:
  Migrations(Session& session, const GuardTable& guards) : session_(session), guards_(guards) {}

  /// With the session's lock.
  void before_call(Call& call);
  void correct_answer(Call& call, const Query& query) const;
  void forget(const Object& event) { markers_.erase(event.handle); }

  // Without it.
  bool perform(Call& call, const Migrate& wanted);
  /// Moves the buffers to the host that are on the device only because their zones were filled.
  bool evict_unused(Context& context);

 private:
  Session& session_;
  const GuardTable& guards_;
  std::set<const void*> markers_;  ///< The events of those that stand for a migration in which nothing could move.
};

}  // namespace cldiag::layer
