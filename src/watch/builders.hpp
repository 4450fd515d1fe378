#pragma once

#include <list>

#include "cldiag/os/process_tree.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/protocol/channel.hpp"

namespace cldiag {

/// Keeps the children running in which checked forms are built on trial. One serves a device for the whole run, and
/// gets company only while several processes of the program wait at once.
class Builders {
 public:
  Builders(protocol::Channel& channel, std::string channel_name, os::ProcessTree& tree);

  /// Starts one for a request that has none, and answers in the place of one that has ended or is past the time limit.
  void look_after(double elapsed);

 private:
  struct Builder {
    Builder(std::uint32_t its_number, std::uint64_t its_device);

    std::uint32_t number;
    std::uint64_t device;
    os::SharedMemory record;
    std::optional<os::Process> process;
    /// What it was last seen to do, and for how long.
    std::tuple<const protocol::TrialMailbox*, std::uint32_t, protocol::TrialMailbox::Stage> work;
    double seconds = 0;
  };

  /// Null while it is idle.
  protocol::TrialMailbox* request_of(const Builder& builder) const;
  /// False once it has ended.
  bool keep(Builder& builder, double elapsed);
  void assign(protocol::Slot& slot);
  void start(Builder& builder, const protocol::TrialDevice& device);

  protocol::Channel& channel_;
  std::string channel_name_;
  os::ProcessTree& tree_;
  std::list<Builder> builders_;
  std::uint32_t last_number_ = 0;
  std::map<std::uint64_t, int> failures_to_open_;  ///< By device.
};

}  // namespace cldiag
