#pragma once

#include "cldiag/protocol/requests.hpp"
#include "layer/checks/kernel/building.hpp"

namespace cldiag::layer {

/// False if cldiag has ended before the answer came.
bool await_answer(const protocol::Channel& channel, const std::atomic<std::uint32_t>& answered, std::uint32_t ticket);

/// Asks cldiag's worker to rewrite kernels. Clang runs there and never in the program: two LLVMs in one process abort.
/// Called without the session's lock.
class WorkerClient {
 public:
  WorkerClient(Session& session, LimitedBuilds& builds) : session_(session), builds_(builds) {}

  /// Has the program preprocessed, and answers the worker's questions with the device's compiler.
  std::variant<protocol::SkipReason, protocol::Prepared> prepare(const ProgramSource& program,
                                                                 const std::shared_ptr<Context>& context,
                                                                 const std::shared_ptr<const DeviceInfo>& device);
  std::variant<protocol::SkipReason, protocol::Instrumented> instrument(const protocol::InstrumentRequest& request);
  /// The seconds that the device's watchdog gives a launch; 0 without one.
  double watchdog_of(const DeviceInfo& device);

  std::variant<protocol::SkipReason, protocol::KernelOutline> outline(const protocol::OutlineRequest& request);

 private:
  protocol::Reply exchange(const protocol::Request& request);
  std::optional<protocol::SkipReason> answer(protocol::MacroQuestion& question, const std::shared_ptr<Context>& context,
                                             const std::shared_ptr<const DeviceInfo>& device);

  Session& session_;
  LimitedBuilds& builds_;
  std::mutex mailbox_mutex_;
};

}  // namespace cldiag::layer
