// For --timeout: a wait for many commands is moving as long as one of them ends now and then.
#include <deque>

#include "layer/checks/checks.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

struct Milestone {
  std::shared_ptr<_cl_event> event;
  std::uint64_t last_launch = 0;  ///< Of its queue, up to and including this command.
};

/// Evenly spaced commands of one queue, the oldest first.
struct Milestones {
  std::deque<Milestone> pending;
  std::uint64_t spacing = 1;
  std::uint64_t ended_launch = 0;

  void add(Milestone milestone) {
    constexpr std::size_t most = 1024;
    pending.push_back(std::move(milestone));
    if (pending.size() < most) return;
    for (std::size_t i = 0; i < most / 2; ++i) pending[i] = std::move(pending[2 * i + 1]);
    pending.resize(most / 2);
    spacing *= 2;
  }
};

/// An event can keep its command's kernel and buffers alive, so those that have ended are dropped before any call
/// that could tell.
class CommandProgress final : public Observer {
 public:
  explicit CommandProgress(Session& session) : session_(session) {}

  void before_call(Call& call) override {
    if (call.kind == CallKind::build || (call.kind == CallKind::release && call.function != Function::clReleaseEvent))
      drop_all_ended(false);
    if (!call.enqueues() || call.blocking || !call.queue || call.misused || !session_.device_usable()) return;
    call.wants_event = call.queue->submitted % queues_[call.queue].spacing == 0;
  }

  void after_call(Call& call) override {
    if (call.confirms_completion()) drop_all_ended(false);
    if (!call.wants_event || call.code != CL_SUCCESS || *call.driver_event() == nullptr) return;
    session_.defer([this, event = *call.driver_event(), queue = call.queue, launch = call.queue->last_launch] {
      if (session_.driver.clRetainEvent(event) != CL_SUCCESS) return;
      const Session::Lock lock(session_);
      queues_[queue].add({own(session_, event), launch});
    });
  }

  void before_release(Call& /*call*/, Object& object) override {
    if (object.type == ObjectType::queue)
      std::erase_if(queues_, [&](const auto& entry) { return entry.first.get() == &object; });
  }

  void on_timer() override { drop_all_ended(session_.slot().stalled_at == session_.slot().progress); }

 private:
  void drop_all_ended(bool is_stalled) {
    // Rusticl holds an event's lock while it runs that event's callbacks.
    if (!session_.device_usable() || !may_block()) return;
    for (const auto& [queue, milestones] : queues_) {
      // A launch that has ended is no suspect for a standstill, though it would be one for a later crash.
      if (is_stalled) queue->completed_launch = std::max(queue->completed_launch, milestones.ended_launch);
      if (!milestones.pending.empty())
        session_.defer([this, own_queue = queue, is_stalled] { drop_ended(own_queue, is_stalled); });
    }
  }

  std::optional<Milestone> milestone(const std::shared_ptr<Queue>& queue, std::size_t index) {
    const Session::Lock lock(session_);
    const auto found = queues_.find(queue);
    if (found == queues_.end() || index >= found->second.pending.size()) return std::nullopt;
    return found->second.pending[index];
  }

  void drop_ended(const std::shared_ptr<Queue>& queue, bool is_stalled) {
    for (std::size_t index = 0; const std::optional<Milestone> next = milestone(queue, index);) {
      const auto status =
          ask<cl_int>(session_.driver.clGetEventInfo, next->event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (status > CL_COMPLETE && (queue->in_order || !is_stalled)) return;
      if (status > CL_COMPLETE) {
        ++index;
        continue;
      }
      const Session::Lock lock(session_);
      const auto found = queues_.find(queue);
      if (found == queues_.end()) return;
      std::deque<Milestone>& pending = found->second.pending;
      if (index < pending.size() && pending[index].event == next->event)
        pending.erase(pending.begin() + static_cast<std::ptrdiff_t>(index));
      if (pending.empty()) found->second.spacing = 1;
      if (is_stalled) ++session_.slot().progress;
      if (status == CL_COMPLETE && queue->in_order) found->second.ended_launch = next->last_launch;
    }
  }

  Session& session_;
  std::map<std::shared_ptr<Queue>, Milestones> queues_;
};

}  // namespace

std::unique_ptr<Observer> checks::command_progress(Session& session) {
  return session.options.has_timeout ? std::make_unique<CommandProgress>(session) : nullptr;
}

}  // namespace cldiag::layer
