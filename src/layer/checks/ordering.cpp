// Commands that may touch the same bytes with nothing to order them. It does not depend on how they really ran.
#include "layer/checks/checks.hpp"
#include "layer/session/command_uses.hpp"

namespace cldiag::layer {
namespace {

class Ordering final : public Observer {
 public:
  explicit Ordering(Session& session)
      : session_(session), conflicts_(session.reporter, protocol::CommandsConflict::Kind::unordered) {}

  bool observes_start(Function function) const override { return function == Function::clSetUserEventStatus; }

  void before_call(Call& call) override {
    if (call.get<SetEventStatus>() == nullptr) return;
    // The host may have waited for one of the two before it lets the other start.
    std::erase_if(held_back_, [](const Pair& pair) {
      return pair.earlier.command.is_complete() || pair.later.command.is_complete();
    });
    if (session_.tracker.has_unset_user_event()) return;
    for (const Pair& pair : std::exchange(held_back_, {})) conflicts_.report(pair.earlier, pair.later, pair.is_image);
  }

  void after_call(Call& call) override {
    for (const std::shared_ptr<Object>& object : call.created) {
      if (const auto* queue = dynamic_cast<const Queue*>(object.get())) streams_ += queue->in_order ? 1 : 2;
    }
    // An extension's command could be the one that orders two others.
    if (streams_ < 2 || !call.enqueues() || call.code != CL_SUCCESS || !call.queue ||
        session_.tracker.has_unseen_commands())
      return;
    for (const MemoryAccess& access : accesses_of(call)) add(*access.object, record_use(call, access));
  }

  void before_release(Call& /*call*/, Object& object) override { pending_.erase(object.id); }

 private:
  struct Pair {
    RecordedUse earlier;
    RecordedUse later;
    bool is_image;
  };

  void add(const Buffer& object, RecordedUse later) {
    constexpr std::size_t most_pending = 64;
    const bool is_image = object.kind == Buffer::Kind::image;
    std::vector<RecordedUse>& pending = pending_[object.id];
    std::erase_if(pending, [&](const RecordedUse& earlier) {
      if (earlier.command.is_complete()) return true;
      if (earlier.command.timeline == later.command.timeline && earlier.command.position == later.command.position)
        return false;
      if (later.command.waits_for(earlier.command))
        return earlier.issued == later.issued && earlier.use.argument == later.use.argument &&
               earlier.use.bytes == later.use.bytes && earlier.use.writes == later.use.writes;
      if (earlier.command.waits_for(later.command) || !may_conflict(earlier, later)) return false;
      if (!session_.tracker.has_unset_user_event()) {
        conflicts_.report(earlier, later, is_image);
      } else if (held_back_.size() < most_pending) {
        held_back_.push_back({earlier, later, is_image});
      }
      return false;
    });
    if (pending.size() >= most_pending) pending.erase(pending.begin());
    if (object.references > 0 && !later.command.is_complete()) pending.push_back(std::move(later));
  }

  Session& session_;
  ConflictReporter conflicts_;
  int streams_ = 0;  ///< One in-order queue orders everything.
  std::unordered_map<std::uint64_t, std::vector<RecordedUse>> pending_;
  std::vector<Pair> held_back_;
};

}  // namespace

std::unique_ptr<Observer> checks::ordering(Session& session) { return std::make_unique<Ordering>(session); }

}  // namespace cldiag::layer
