#include "layer/checks/kernel/block_table.hpp"

#include "kernels/checks/layout.h"

namespace cldiag::layer {

std::shared_ptr<_cl_mem> BlockTable::buffer(Session& session, const std::shared_ptr<Context>& context) {
  std::vector<cld_block> blocks(1);
  std::uint64_t version = 0;
  {
    const Session::Lock lock(session);
    version = session.tracker.block_changes();
    if (version == version_ && context->id == context_) return buffer_;
    for (const Interval& addresses : session.tracker.block_addresses()) {
      const std::shared_ptr<Buffer> block = session.tracker.block_at(reinterpret_cast<const void*>(addresses.begin));
      if (block && block->references > 0 && block->context == context)
        blocks.push_back({block->address, block->size, block->size + block->zone_bytes});
    }
  }
  blocks.front().size = blocks.size() - 1;
  std::shared_ptr<_cl_mem> made =
      blocks.size() > 1 ? own_buffer(session, context, blocks.size() * sizeof(cld_block), blocks.data()) : nullptr;
  const Session::Lock lock(session);
  std::tie(context_, version_, buffer_) = std::tuple(context->id, version, made);
  return made;
}

// The buffer would keep its context alive.
void BlockTable::forget(const Object& object) {
  if (object.id == context_) *this = {};
}

}  // namespace cldiag::layer
