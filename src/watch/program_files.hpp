#pragma once

#include "cldiag/evidence/launch.hpp"
#include "cldiag/protocol/channel.hpp"

namespace cldiag {

/// It is the same in every process.
std::size_t hash_of(const ProgramSource& program);

/// The sources that the process in a slot has handed over.
class ProgramFiles {
 public:
  ProgramFiles(const protocol::Channel& channel, const protocol::Slot& slot) : channel_(channel), slot_(slot) {}

  /// Null if it is no longer there.
  std::shared_ptr<const ProgramSource> find(std::uint64_t number);
  /// The slot's next process counts its programs from 1 again.
  void remove_all() const;

 private:
  const protocol::Channel& channel_;
  const protocol::Slot& slot_;
  std::map<std::uint64_t, std::shared_ptr<const ProgramSource>> read_;
};

}  // namespace cldiag
