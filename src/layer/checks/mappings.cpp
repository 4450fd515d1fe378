// Commands that use memory which is mapped for writing, or that write to memory which is mapped at all.
#include "layer/checks/checks.hpp"
#include "layer/session/command_uses.hpp"

namespace cldiag::layer {
namespace {

class Mappings final : public Observer {
 public:
  explicit Mappings(Session& session)
      : session_(session), conflicts_(session.reporter, protocol::CommandsConflict::Kind::mapped) {}

  bool observes(Function function) const override { return is_command(kind_of(function)); }
  bool observes_start(Function /*function*/) const override { return false; }

  void after_call(Call& call) override {
    const Tracker& tracker = session_.tracker;
    // Behind a user event, the command may start only after an unmapping that is still to come.
    if (!tracker.has_mapped() || !call.enqueues() || call.code != CL_SUCCESS || !call.queue ||
        tracker.has_unset_user_event() || call.get<Unmap>() != nullptr)
      return;
    if (const Transfer* transfer = call.get<Transfer>(); transfer != nullptr && transfer->map_flags) return;
    for (const MemoryAccess& access : accesses_of(call)) {
      // A copy takes a mapped block for the host's own memory.
      if (access.object->kind == Buffer::Kind::shared_block && !call.launch) continue;
      for (const std::shared_ptr<const Mapping>& mapping : access.object->mappings) check(call, access, *mapping);
    }
  }

 private:
  void check(const Call& call, const MemoryAccess& access, const Mapping& mapping) {
    if (!mapping.command.is_complete() && !call.command.waits_for(mapping.command)) return;
    const RecordedUse map{.use = {mapping.function, std::nullopt, 0, mapping.bytes, mapping.writes},
                          .site = mapping.site};
    const RecordedUse use = record_use(call, access);
    if (may_conflict(map, use)) conflicts_.report(map, use, access.object->kind == Buffer::Kind::image);
  }

  Session& session_;
  ConflictReporter conflicts_;
};

}  // namespace

std::unique_ptr<Observer> checks::mappings(Session& session) { return std::make_unique<Mappings>(session); }

}  // namespace cldiag::layer
