#pragma once

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// The guard zones of one buffer, and the launches that could have damaged them.
class Guard final : public Inspectable {
 public:
  /// Called with the session's lock.
  Guard(Session& session, std::shared_ptr<PaddedMemory> its_memory, const ZoneBudget::Grant& its_grant)
      : memory(std::move(its_memory)),
        grant(its_grant),
        session_(session),
        accounted_launch_(session.tracker.launches()) {}

  /// These need the session's lock.
  void note_launch(const Call& call, const std::shared_ptr<const IssuedLaunch>& issued, const Argument& argument);
  /// Whether the launch can do without a look at the zones, given that all launches so far were checked.
  bool skips_checked_launch(const Launch& launch);
  /// Whether its memory could serve a new buffer as it is, given that all launches so far were checked.
  bool is_as_new() const {
    return !is_waiting() && !was_mapped && !was_divided && !on_host && !has_destructor && !was_suspect_;
  }
  /// Something that is no launch has had the chance to write outside the buffer.
  void note_other_writer() { suspects_.other_writers = was_suspect_ = true; }
  /// The call is about to map the buffer or to migrate it to the host, after which the layer must leave it alone.
  void save_zones_before(const Call& call);
  bool is_out_of_reach(bool last_chance) const override;

  /// For zones in host memory that no launch has had since they were last read.
  void inspect_after_mapping(const Call& call, const Mapping& mapping);
  void inspect() override;
  std::uint64_t held_bytes() const override { return memory->size; }

  const std::shared_ptr<PaddedMemory> memory;
  const ZoneBudget::Grant grant;
  std::shared_ptr<const Mapping> last_mapping;  ///< If no launch has had the buffer since.
  int handles = 0;                              ///< The program's live objects that lie in this memory.
  int mappings = 0;
  bool was_mapped = false;
  bool was_divided = false;  ///< It has had a sub-buffer or an image.
  Command last_unmapping;
  bool has_destructor = false;  ///< The program is waiting to hear that it is gone.
  bool was_used = false;        ///< By a command of the program.
  bool on_host = false;         ///< The whole buffer has been migrated there, and not used since.

 private:
  /// The specification leaves a use of a buffer undefined while its sub-buffer is mapped. And a read would bring a
  /// migrated buffer back to the device.
  bool must_stay_untouched(bool last_chance) const;
  bool has_saved_zones() const { return saved_before_ && saved_before_->is_complete(); }

  Session& session_;
  bool was_suspect_ = false;
  protocol::GuardDamaged suspects_;
  std::shared_ptr<const IssuedLaunch> last_launch_;
  Command last_command_;                 ///< Of that launch.
  std::optional<Command> saved_before_;  ///< The zones were saved after that launch, and before this.
  Lines faults_;                         ///< That have been reported of this buffer.
  std::uint64_t accounted_launch_;  ///< All launches since the zones were last read, up to this one, had the buffer.
};

}  // namespace cldiag::layer
