// Builds the layer's own programs with the driver's compiler. Called without the session's lock.
#pragma once

#include "cldiag/protocol/kernel_checks.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {

using BuildResult = std::variant<protocol::SkipReason, Owned<cl_program>>;

/// Tells cldiag, for a scope, that the time is its own: it shows progress, and does not count it toward a hang.
class Building {
 public:
  /// With or without the session's lock.
  Building(Session& session, std::string_view kernel);
  ~Building() { --slot_.building; }
  Building(const Building&) = delete;
  Building& operator=(const Building&) = delete;

 private:
  protocol::Slot& slot_;
};

/// A driver's build cannot be stopped, so it runs on a thread of its own, which is left behind if it takes too long.
class LimitedBuilds {
 public:
  explicit LimitedBuilds(Session& session) : session_(session) {}

  BuildResult build(const std::shared_ptr<Context>& context, const std::shared_ptr<const DeviceInfo>& device,
                    ProgramSource source);
  /// Exit handlers take the compiler apart, so they must not begin while a build that was left behind still runs.
  /// This waits for those, and refuses any more from other threads.
  void close();
  void forget() { running_ = 0; }

 private:
  Session& session_;
  std::atomic<int> running_ = 0;
  std::atomic<std::int64_t> closed_by_ = 0;  ///< The thread that is exiting. Its destructors may still launch.
};

}  // namespace cldiag::layer
