// Blocks of shared virtual memory that are used after they were freed, freed twice, or freed while in use.
#include "layer/checks/checks.hpp"
#include "layer/platform/memory.hpp"

namespace cldiag::layer {
namespace {

class SharedBlocks final : public Observer {
 public:
  explicit SharedBlocks(Session& session) : session_(session) {}

  void before_call(Call& call) override {
    if (const FreeShared* freed = call.get<FreeShared>()) {
      for (const void* pointer : freed->pointers) check_free(call, *freed, pointer);
    }
    each_block(call, [&](const Buffer& block, const void* pointer, const std::optional<std::size_t>& argument) {
      if (block.references > 0) return;
      // A copy also takes the host's own memory, and on a CPU driver malloc gives a block's address out again.
      const bool any_pointer = !argument || !call.queue->device || call.queue->device->shares_all_memory;
      if (any_pointer && (!platform::follows_heap() || platform::heap_block_at(pointer) || !is_whole(call, block)))
        return;
      report(call, {Problem::used_after_free, block.size, call.function, argument_in(call, argument), any_pointer},
             {{protocol::Role::release, block.released_at}, {protocol::Role::creation, block.created_at}});
    });
  }

  void after_call(Call& call) override {
    blocks_exist_ = blocks_exist_ || call.get<AllocateShared>() != nullptr;
    if (call.code != CL_SUCCESS) return;
    each_block(call, [&](const Buffer& block, const void* /*pointer*/, const std::optional<std::size_t>& argument) {
      if (block.references == 0) return;
      std::vector<BlockUse>& uses = uses_[block.id];
      std::erase_if(
          uses, [&](const BlockUse& use) { return use.command.is_complete() || call.command.waits_for(use.command); });
      if (uses.size() < 16)
        uses.push_back({call.command, call.function, argument_in(call, argument), platform::cheap_site()});
    });
  }

  void before_release(Call& /*call*/, Object& object) override { uses_.erase(object.id); }

 private:
  using Problem = protocol::SharedBlockMisused::Problem;

  struct BlockUse {
    Command command;
    Function function;
    std::optional<protocol::KernelArgument> argument;
    platform::CallSite site;
  };

  template <class Visit>
  void each_block(Call& call, const Visit& visit) const {
    if (!blocks_exist_ || !call.queue) return;
    const auto is_block = [](const auto& buffer) { return buffer && buffer->kind == Buffer::Kind::shared_block; };
    if (const Transfer* transfer = call.get<Transfer>()) {
      for (const MemoryUse& use : transfer->uses) {
        if (is_block(use.buffer)) visit(*use.buffer, use.shared_pointer, std::nullopt);
      }
    }
    Kernel* const kernel = call.arguments_known ? call.kernel : nullptr;
    for (std::size_t i = 0; kernel && i < kernel->buffers.size(); ++i) {
      if (is_block(kernel->buffers[i]))
        visit(*kernel->buffers[i], reinterpret_cast<const void*>(kernel->arguments[i].address), i);
    }
  }

  /// Whether the call takes the block from its start, and a copy takes all of it.
  static bool is_whole(Call& call, const Buffer& block) {
    const auto takes_all = [&](const MemoryUse& use) {
      return use.shared_pointer == block.handle && use.region->width == block.size;
    };
    const auto starts = [&](const Argument& argument) { return argument.address == block.address; };
    if (block.size < platform::least_followed_block) return false;
    if (call.launch) return std::any_of(call.launch->arguments.begin(), call.launch->arguments.end(), starts);
    return std::any_of(call.get<Transfer>()->uses.begin(), call.get<Transfer>()->uses.end(), takes_all);
  }

  static std::optional<protocol::KernelArgument> argument_in(const Call& call,
                                                             const std::optional<std::size_t>& index) {
    return index ? std::optional(argument_of(*call.kernel, *index)) : std::nullopt;
  }

  void check_free(Call& call, const FreeShared& freed, const void* pointer) {
    const std::shared_ptr<Buffer> block = session_.tracker.block_at(pointer);
    if (!block || block->handle != pointer) return;
    if (block->references == 0)
      return report(call, {Problem::freed_twice, block->size}, {{protocol::Role::release, block->released_at}});
    const auto found = uses_.find(block->id);
    if (found == uses_.end() || (freed.waits && !call.enqueues()) || session_.tracker.device_lost() ||
        session_.tracker.has_unseen_commands() || (call.enqueues() && session_.tracker.has_unset_user_event()))
      return;
    for (const BlockUse& use : found->second) {
      if (use.command.is_complete() || call.command.waits_for(use.command)) continue;
      return report(call, {Problem::freed_while_in_use, block->size, use.function, use.argument},
                    {{protocol::Role::other_call, use.site}});
    }
  }

  void report(Call& call, const protocol::SharedBlockMisused& event, std::vector<RelatedSite> sites) {
    call.misused = true;
    if (session_.reporter.is_new<protocol::SharedBlockMisused>())
      session_.reporter.report(call, event, std::move(sites));
  }

  Session& session_;
  bool blocks_exist_ = false;
  std::unordered_map<std::uint64_t, std::vector<BlockUse>> uses_;
};

}  // namespace

std::unique_ptr<Observer> checks::shared_blocks(Session& session) { return std::make_unique<SharedBlocks>(session); }

}  // namespace cldiag::layer
