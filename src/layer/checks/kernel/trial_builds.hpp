#pragma once

#include "cldiag/protocol/requests.hpp"
#include "layer/session/session.hpp"

namespace cldiag::layer {

/// Has a checked form built in one of cldiag's children before it is built here, since a compiler that crashes on it
/// would end the program. The driver's cache then spares most of the second build. Called without the session's lock.
class TrialBuilds {
 public:
  explicit TrialBuilds(Session& session) : session_(session) {}

  /// Why the form must not be built here. Nothing if the compiler has survived it, now or in an earlier run, or if no
  /// other process can open the device.
  std::optional<protocol::SkipReason> attempt(const DeviceInfo& device, const ProgramSource& source,
                                              const protocol::Instrumented& plan);
  /// Has the child save the binary of a form that keeps being built from its source.
  void note_build(const DeviceInfo& device, const ProgramSource& source, cl_program built);

 private:
  protocol::TrialMailbox::Stage exchange(const protocol::TrialBuild& trial);

  Session& session_;
  std::mutex mailbox_mutex_;
};

}  // namespace cldiag::layer
