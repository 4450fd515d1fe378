#include "layer/checks/guards/block_zones.hpp"

#include "layer/checks/guards/granting.hpp"

namespace cldiag::layer {

using Gap = protocol::CoverageGap::Kind;

/// A block's address is what frees it, so it gets a zone only behind it.
void BlockZones::ask_for_zone(const Call& call, AllocateShared& block) {
  const std::shared_ptr<Context> context = call.context();
  if (!context || context->devices.empty() || block.size == 0 || !session_.device_usable()) return;
  if (const std::optional<Gap> gap =
          reason_against_zones({0, std::min<std::size_t>(block.size, SIZE_MAX / 2)}, *context))
    return session_.reporter.report_gap(*gap);
  if (!may_block() && !is_in_hosts_reach(*context->devices.front(), block))
    return session_.reporter.report_gap(Gap::made_in_callback);
  const std::optional<ZoneBudget::Grant> grant = grant_zones(session_, guards_.budget, *context, block.size, false);
  if (!grant) return;
  block.extra_bytes = grant->zones.behind;
  granted_[&call] = *grant;
  session_.reporter.report_gap(Gap::shared_virtual_memory);
}

void BlockZones::guard_block(const Call& call, const AllocateShared& wanted) {
  const ZoneBudget::Grant grant = granted_.extract(&call).mapped();
  if (call.created.empty()) return guards_.budget.give_back(grant);
  session_.defer([this, &call, &wanted, grant] {
    auto& block = static_cast<Buffer&>(*call.created.front());
    std::shared_ptr<PaddedMemory> memory = PaddedMemory::behind_block(session_, block, wanted, call.function);
    const Session::Lock lock(session_);
    if (memory) {
      block.guard = std::make_shared<Guard>(session_, std::move(memory), grant);
      return guards_.add(block.handle, block.guard);
    }
    guards_.budget.give_back(grant);
    session_.reporter.report_gap(Gap::guards_lacked_memory);
  });
}

}  // namespace cldiag::layer
