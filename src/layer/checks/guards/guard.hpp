#pragma once

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// The guard zones of one buffer, and the launches that could have damaged them.
class Guard final : public Inspectable {
 public:
  Guard(Session& session, std::shared_ptr<PaddedMemory> its_memory)
      : memory(std::move(its_memory)), session_(session), accounted_launch_(session.tracker.launches()) {}

  /// These two need the session's lock.
  void note_launch(const Call& call, const Argument& argument);
  /// Something that is no launch has had the chance to write outside the buffer.
  void note_other_writer() { suspects_.other_writers = true; }

  /// For zones in host memory that no launch has had since they were last read.
  void inspect_after_mapping(const Call& call, const Mapping& mapping);
  void inspect() override;
  std::uint64_t held_bytes() const override { return memory->size; }

  const std::shared_ptr<PaddedMemory> memory;
  std::shared_ptr<const Mapping> last_mapping;  ///< If no launch has had the buffer since.

 private:
  Session& session_;
  protocol::GuardDamaged suspects_;
  std::shared_ptr<const IssuedLaunch> last_launch_;
  Lines faults_;                    ///< That have been reported of this buffer.
  std::uint64_t accounted_launch_;  ///< All launches since the zones were last read, up to this one, had the buffer.
  bool on_cpu_ = false;
};

}  // namespace cldiag::layer
