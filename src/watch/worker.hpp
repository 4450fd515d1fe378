#pragma once

#include <functional>

#include "cldiag/os/folders.hpp"
#include "cldiag/os/process_tree.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/requests.hpp"

namespace cldiag {

/// Gives nothing if the request needs Clang, and there is none.
using AskWorker = std::function<std::optional<protocol::Reply>(const protocol::Request&)>;

/// Keeps the process running that rewrites kernels. Clang may take long or crash there, while the supervisor goes on
/// passing the program's output through and watching for hangs.
class Worker {
 public:
  /// If the layer has kernel checks, it refuses, and says what to install, if there is no Clang. Otherwise the process
  /// starts with the first request.
  Worker(protocol::Channel& channel, std::string channel_name, os::ProcessTree& tree);

  /// If the worker has crashed or is past the time limit, answers its request in its place and starts another.
  void look_after(double elapsed);
  std::optional<protocol::Reply> ask(const protocol::Request& request);

 private:
  void start();
  bool has_clang();

  protocol::Channel& channel_;
  std::string channel_name_;
  os::ProcessTree& tree_;
  std::optional<std::string> clang_;  ///< Once it has been sought. Empty if there is none.
  std::optional<os::Process> process_;
  std::pair<const protocol::Slot*, std::uint32_t> request_;
  double busy_seconds_ = 0;
};

}  // namespace cldiag
