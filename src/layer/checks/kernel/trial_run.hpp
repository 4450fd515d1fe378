#pragma once

#include "layer/checks/kernel/launching.hpp"

namespace cldiag::layer {

/// A launch on copies of the buffers that it may write, which leaves the program's data as it is. Called without the
/// session's lock.
class TrialRun {
 public:
  /// Enqueues the copies. None if the kernel could change anything else, or if there is no room for them.
  static std::optional<TrialRun> prepare(Session& session, const Call& call, const protocol::Instrumented& plan,
                                         const protocol::KernelInterface& interface, const KernelSettings& settings);

  /// With the copies among its arguments.
  const Launch& launch() const { return launch_; }

  /// Runs a kernel whose arguments are set, and waits for it. Returns its time, or none if it did not run.
  std::optional<double> run(cl_kernel kernel, Preamble& preamble);
  /// The kernel ran, and the device has failed.
  bool failed() const { return failed_; }

 private:
  TrialRun(Session& session, const Call& call) : session_(session), call_(call), launch_(*call.launch) {}

  bool copy(const Buffer& buffer);

  Session& session_;
  const Call& call_;
  Launch launch_;
  std::vector<std::shared_ptr<_cl_mem>> copies_;
  std::vector<Owned<cl_event>> copied_;
  bool failed_ = false;
};

}  // namespace cldiag::layer
