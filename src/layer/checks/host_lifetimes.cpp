// Host memory that goes away while a command or a buffer still needs it.
#include "layer/checks/checks.hpp"
#include "layer/platform/memory.hpp"
#include "layer/platform/process.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {
namespace {

using protocol::HostMemoryInvalid;

class HostLifetimes final : public Observer {
 public:
  explicit HostLifetimes(Session& session) : session_(session) {
    platform::follow_heap(session.options.checks.all() ? 1 : platform::least_followed_block, [this](const void* block) {
      if (!session_.holds_lock()) session_.contain([&] { on_free(block); });
    });
  }
  ~HostLifetimes() override { platform::follow_heap(platform::least_followed_block, nullptr); }
  HostLifetimes(const HostLifetimes&) = delete;
  HostLifetimes& operator=(const HostLifetimes&) = delete;

  bool observes_end(Function function) const override { return kind_of(function) != CallKind::launch; }

  void before_call(Call& call) override {
    if (!on_stacks_.empty()) check_frames(call);
    if (!lent_.empty() && call.enqueues() && !call.misused) check_lent_memory(call);
  }

  void after_call(Call& call) override {
    if (const auto buffer =
            call.function == Function::clSetMemObjectDestructorCallback ? call.object<Buffer>() : nullptr)
      lent_.erase(buffer->id);
    if (call.code != CL_SUCCESS || call.blocking || call.launch) return;
    const auto* made = call.created.empty() ? nullptr : dynamic_cast<const Buffer*>(call.created.front().get());
    if (made != nullptr ? (made->flags & CL_MEM_USE_HOST_PTR) == 0 : !call.enqueues()) return;
    for (const HostRange& range : host_ranges(call)) {
      const auto need = std::make_shared<Need>(Need{range.bytes, call.function, platform::cheap_site(), call.command});
      if (!follow(range.pointer, need)) continue;
      if (made != nullptr) {
        lent_[made->id] = need;
        continue;
      }
      constexpr std::size_t most_pending = 4096;
      while (!pending_.empty() && (pending_.front()->command.is_complete() || pending_.size() >= most_pending))
        pending_.pop_front();
      pending_.push_back(need);
    }
  }

  void before_release(Call& /*call*/, Object& object) override {
    // Its last command may still run.
    if (const auto entry = lent_.extract(object.id); entry && !entry.mapped()->command.is_complete())
      pending_.push_back(entry.mapped());
  }

  void after_fork() override {
    pending_.clear();
    lent_.clear();
  }

 private:
  using Problem = HostMemoryInvalid::Problem;
  using Storage = HostMemoryInvalid::Storage;

  /// Host memory that a command needs until it is complete, or that a buffer was made from.
  struct Need {
    std::uint64_t bytes;
    Function function;
    platform::CallSite site;
    Command command;  ///< For a buffer, the last one that used it.
    Storage storage = Storage::heap;
    std::optional<platform::CallSite> gone_at;
  };

  struct OnStack {
    std::weak_ptr<Need> need;
    platform::StackFrame frame;
    std::int64_t thread;
  };

  bool follow(const void* pointer, const std::shared_ptr<Need>& need) {
    constexpr std::size_t most_on_stacks = 64;
    if (const std::optional<platform::StackFrame> frame = platform::stack_frame_at(pointer)) {
      need->storage = Storage::stack;
      if (on_stacks_.size() >= most_on_stacks) on_stacks_.erase(on_stacks_.begin());
      on_stacks_.push_back({need, *frame, platform::thread_id()});
      return true;
    }
    const std::optional<platform::HeapBlock> block = platform::heap_block_at(pointer);
    if (!block) return false;
    platform::announce_free(*block);
    std::vector<std::weak_ptr<Need>>& needs = in_heap_[block->start];
    // Each sweep is paid for by the entries that were added since the last.
    if (needs.size() == needs.capacity())
      std::erase_if(needs, [](const std::weak_ptr<Need>& one) { return one.expired(); });
    needs.push_back(need);
    return true;
  }

  bool is_pending(const Need& need) const {
    return !need.command.is_complete() && !session_.tracker.device_lost() && !session_.tracker.has_unseen_commands();
  }

  void on_free(const void* block) {
    const Session::Lock lock(session_);
    const auto entry = in_heap_.extract(reinterpret_cast<std::uintptr_t>(block));
    for (std::size_t i = 0; entry && i < entry.mapped().size(); ++i) {
      const std::shared_ptr<Need> need = entry.mapped()[i].lock();
      if (!need || (need->command.is_complete() && kind_of(need->function) != CallKind::create)) continue;
      need->gone_at = platform::exact_site();
      if (is_pending(*need) && session_.reporter.is_new<HostMemoryInvalid>(text("{}", need->site.caller))) {
        session_.reporter.report(HostMemoryInvalid{Problem::freed, Storage::heap, need->function, need->bytes},
                                 {{protocol::Role::call, need->site}, {protocol::Role::release, *need->gone_at}},
                                 need->function);
      }
    }
  }

  void check_frames(Call& call) {
    std::erase_if(on_stacks_, [&](const OnStack& entry) {
      const std::shared_ptr<Need> need = entry.need.lock();
      if (!need || (need->command.is_complete() && kind_of(need->function) != CallKind::create)) return true;
      if (entry.thread != platform::thread_id() || !platform::has_returned(entry.frame)) return false;
      need->gone_at.emplace();
      if (is_pending(*need)) report_gone(call, *need, Problem::frame_gone);
      return true;
    });
  }

  void check_lent_memory(Call& call) {
    for (const MemoryAccess& access : accesses_of(call)) {
      const auto found = lent_.find(access.object->id);
      if (found == lent_.end()) continue;
      Need& need = *found->second;
      if (need.gone_at) report_gone(call, need, Problem::freed_before_use);
      if (call.get<Unmap>() == nullptr) need.command = call.command;
    }
  }

  void report_gone(Call& call, const Need& need, Problem problem) {
    if (!session_.reporter.is_new<HostMemoryInvalid>(text("{}", need.site.caller))) return;
    session_.reporter.report(call, HostMemoryInvalid{problem, need.storage, need.function, need.bytes},
                             {{protocol::Role::other_call, need.site}, {protocol::Role::release, *need.gone_at}});
  }

  Session& session_;
  std::deque<std::shared_ptr<Need>> pending_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Need>> lent_;  ///< By the buffer that uses it.
  std::unordered_map<std::uintptr_t, std::vector<std::weak_ptr<Need>>> in_heap_;
  std::vector<OnStack> on_stacks_;
};

}  // namespace

std::unique_ptr<Observer> checks::host_lifetimes(Session& session) { return std::make_unique<HostLifetimes>(session); }

}  // namespace cldiag::layer
