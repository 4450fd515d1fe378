// Host memory that is smaller than the transfer or the buffer that it is given for.
#include "layer/checks/checks.hpp"
#include "layer/platform/memory.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {
namespace {

using protocol::HostMemoryInvalid;

class HostSizes final : public Observer {
 public:
  explicit HostSizes(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return kind_of(function) == CallKind::create ||
           (is_command(kind_of(function)) && kind_of(function) != CallKind::launch);
  }

  /// The driver may crash on such a call, so it is reported first.
  void before_call(Call& call) override {
    if (call.misused) return;
    for (const HostRange& range : host_ranges(call)) {
      if (range.pointer == nullptr || range.bytes == 0) continue;
      session_.slot().transfers.add(
          {reinterpret_cast<std::uintptr_t>(range.pointer), range.bytes, static_cast<std::uint16_t>(call.function)});
      check_size(call, range);
    }
  }

 private:
  using Problem = HostMemoryInvalid::Problem;
  using Storage = HostMemoryInvalid::Storage;

  void check_size(Call& call, HostRange range) {
    const auto report_small = [&](Storage storage, std::uint64_t available, std::uint64_t offset,
                                  const platform::CallSite& made) {
      if (range.bytes > available)
        report(call, {Problem::too_small, storage, call.function, range.bytes, available, offset},
               {{protocol::Role::creation, made}});
    };
    const auto address = reinterpret_cast<std::uintptr_t>(range.pointer);
    if (const std::shared_ptr<Buffer> block = session_.tracker.block_at(range.pointer); block && block->references > 0)
      return report_small(Storage::shared_block, block->address + block->size - address, address - block->address,
                          block->created_at);
    if (const std::optional<platform::StackFrame> frame = platform::stack_frame_at(range.pointer))
      return report_small(Storage::stack, frame->end - std::min(address, frame->end), 0, {});
    if (const std::optional<platform::HeapBlock> block = platform::heap_block_at(range.pointer)) {
      const std::uint64_t available = block->start + block->size - address;
      if (range.bytes > available && platform::is_intact(*block))
        report_small(Storage::heap, available, address - block->start, {block->allocated_by});
      return;
    }
    if (!platform::follows_heap()) session_.reporter.report_gap(protocol::CoverageGap::Kind::other_allocator);
    // The rest asks the system, which a loop should not pay for in each round.
    if (examined_.size() >= 4096) examined_.clear();
    if (!examined_.emplace(address, range.bytes).second) return;
    if (const std::optional<std::size_t> room = platform::small_block_below(range.pointer, range.bytes))
      return report_small(Storage::small_block, *room, 0, {});
    if (!platform::is_mapped(address, range.bytes)) return report_small(Storage::unmapped, 0, 0, {});
    const platform::ModuleOffset place = platform::locate(static_cast<const char*>(range.pointer) + 1);
    if (place.module[0] != '\0' && ++variables_ <= 256) {
      session_.reporter.report(call, HostMemoryInvalid{Problem::too_small, Storage::variable, call.function,
                                                       range.bytes, 0, 0, protocol::Frame{place.module, place.offset}});
    }
  }

  void report(const Call& call, const HostMemoryInvalid& event, std::vector<RelatedSite> sites) {
    if (session_.reporter.is_new<HostMemoryInvalid>(text("{}", platform::direct_caller())))
      session_.reporter.report(call, event, std::move(sites));
  }

  Session& session_;
  std::set<std::pair<std::uintptr_t, std::uint64_t>> examined_;
  int variables_ = 0;
};

}  // namespace

std::unique_ptr<Observer> checks::host_sizes(Session& session) { return std::make_unique<HostSizes>(session); }

}  // namespace cldiag::layer
