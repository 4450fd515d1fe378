// The part of the tracker that follows blocks of shared virtual memory, and of Intel's unified shared memory.
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {

std::shared_ptr<Buffer> Tracker::block_at(const void* pointer) const {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  const std::shared_ptr<Buffer>& block = std::prev(after)->second;
  return address - block->address < block->size ? block : nullptr;
}

std::vector<Interval> Tracker::block_addresses() const {
  std::vector<Interval> addresses;
  addresses.reserve(blocks_.size());
  for (const auto& [address, block] : blocks_) addresses.push_back({address, address + block->size});
  return addresses;
}

void Tracker::add_block(const std::shared_ptr<Buffer>& block) {
  if (const std::shared_ptr<Buffer> earlier = block_at(block->handle)) blocks_.erase(earlier->address);
  blocks_.erase(blocks_.lower_bound(block->address), blocks_.lower_bound(block->address + block->size));
  blocks_[block->address] = block;
  ++block_changes_;
}

std::vector<std::shared_ptr<Object>> Tracker::free_blocks(const FreeShared& freed) {
  std::vector<std::shared_ptr<Object>> blocks;
  for (const void* pointer : freed.pointers) {
    const std::shared_ptr<Buffer> block = block_at(pointer);
    if (!block || block->handle != pointer || block->references == 0) continue;
    block->references = 0;
    ++block_changes_;
    block->released_at = platform::cheap_site();
    blocks.push_back(block);
    freed_blocks_.push_back(block);
  }
  for (; freed_blocks_.size() > remembered_releases; freed_blocks_.pop_front()) {
    if (block_at(freed_blocks_.front()->handle) == freed_blocks_.front()) blocks_.erase(freed_blocks_.front()->address);
  }
  return blocks;
}

void Tracker::look_up_uses(Transfer& transfer) const {
  for (MemoryUse& use : transfer.uses) {
    use.buffer = use.shared_pointer != nullptr ? block_at(use.shared_pointer) : find(use.handle);
    if (use.buffer && use.shared_pointer != nullptr && use.region)
      use.region->offset += reinterpret_cast<std::uintptr_t>(use.shared_pointer) - use.buffer->address;
  }
  for (const MemoryUse& image : transfer.uses) {
    if (!image.box || !image.buffer || image.buffer->pixel_bytes == 0) continue;
    const Triple& size = image.box->size;
    const std::size_t row = size[0] * image.buffer->pixel_bytes;
    for (MemoryUse& other : transfer.uses) {
      if (!other.box) other.region = Region{other.start, row * size[1] * size[2]};
    }
    if (!transfer.host_region) continue;
    // The layers of a 1D array lie a slice pitch apart, though they count as rows.
    const bool layers = image.buffer->is_1d_array;
    const Region given = *transfer.host_region;
    const std::size_t pitch = layers && given.slice_pitch != 0 ? given.slice_pitch : std::max(given.row_pitch, row);
    transfer.host_region = Region{0, row, size[1], pitch, size[2], std::max(given.slice_pitch, pitch * size[1])};
  }
}

// It waits for the launch, since a block may be freed and another allocated at its address while the argument stays
// set.
void Tracker::look_up_pointers(Kernel& kernel) const {
  for (Argument& argument : kernel.arguments) {
    if (argument.kind == ArgumentKind::shared_pointer) kernel.buffers[argument.index] = look_up_pointer(argument);
  }
}

std::shared_ptr<Buffer> Tracker::look_up_pointer(Argument& argument) const {
  std::shared_ptr<Buffer> block = block_at(reinterpret_cast<const void*>(argument.address));
  const bool live = block && block->references > 0;
  argument.allocation = live ? block->id : 0;
  argument.offset = live ? argument.address - block->address : 0;
  argument.bytes = live ? block->size - argument.offset : 0;
  argument.flags = live ? block->flags : 0;
  return block;
}

}  // namespace cldiag::layer
