#include "layer/checks/guards/spare_buffers.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t largest_spare = std::size_t{256} << 10;
constexpr std::size_t most_spares = 64;
/// So a handle does not come back at once either, which would hide a use of it after its release.
constexpr std::uint64_t spares_per_marker = 8;

}  // namespace

std::optional<SpareBuffers::Spare> SpareBuffers::take(const Context& context, const CreateBuffer& wanted,
                                                      ZoneSizes zones) {
  const auto fits = [&](const Spare& one) {
    return one.context == context.id && one.flags == wanted.flags && one.memory->size == wanted.size &&
           one.memory->front == zones.front && one.memory->zone == zones.behind;
  };
  std::shared_ptr<_cl_event> marker;
  {
    const Session::Lock lock(session_);
    if (const auto found = std::ranges::find_if(spares_, fits); found != spares_.end()) marker = found->marker;
  }
  if (!marker || status_of(session_.driver, marker.get()) != CL_COMPLETE) return std::nullopt;
  const Session::Lock lock(session_);
  const auto found = std::ranges::find_if(spares_, fits);
  if (found == spares_.end() || found->marker != marker) return std::nullopt;
  Spare taken = std::move(*found);
  spares_.erase(found);
  return taken;
}

bool SpareBuffers::give_way(const Context& context) {
  const Session::Lock lock(session_);
  return drop(context.id);
}

void SpareBuffers::offer(const Buffer& buffer, std::shared_ptr<PaddedMemory> memory) {
  if (!buffer.context || !serves(buffer.context->id) || memory->whole_buffer() == nullptr || memory->is_enlarged() ||
      memory->size > largest_spare || (buffer.flags & CL_MEM_COPY_HOST_PTR) != 0 || !session_.device_usable() ||
      session_.driver.clEnqueueMarkerWithWaitList == nullptr)
    return;
  session_.defer(
      [this, kept = std::move(memory), handle = buffer.get(), flags = buffer.flags, context = buffer.context->id] {
        if (session_.driver.clRetainMemObject(handle) != CL_SUCCESS) return;
        const Session::Lock lock(session_);
        Spare spare{kept, own(session_, handle), flags, context, ++offered_};
        if (serves(context)) spares_.push_back(std::move(spare));
        if (spares_.size() > most_spares) spares_.pop_front();
      });
}

void SpareBuffers::before_call(Call& call) {
  if (call.misused) {
    // A second release would take the layer's reference, and a launch might use a spare.
    for (Spare& spare : spares_) [[maybe_unused]] const cl_mem left = spare.buffer.release();
    close();
  }
  if (call.get<Migrate>() != nullptr) close();
  if (call.launch && offered_ >= marked_ + spares_per_marker && session_.device_usable() && may_block()) mark(call);
}

void SpareBuffers::mark(const Call& launch) {
  const Queue& queue = *launch.queue;
  if (!queue.context || !serves(queue.context->id)) return;
  marked_ = offered_;
  session_.defer([this, handle = queue.get(), context = queue.context->id, last = marked_] {
    cl_event event = nullptr;
    if (session_.driver.clEnqueueMarkerWithWaitList(handle, 0, nullptr, &event) != CL_SUCCESS) return;
    const Session::Lock lock(session_);
    const std::shared_ptr<_cl_event> marker = own(session_, event);
    for (Spare& spare : spares_) {
      if (spare.context == context && spare.number <= last && !spare.marker) spare.marker = marker;
    }
  });
}

void SpareBuffers::note_created(const Object& object) {
  if (object.type != ObjectType::queue || !object.context) return;
  const bool is_first = serves_.try_emplace(object.context->id, true).second;
  if (!is_first || !static_cast<const Queue&>(object).in_order) stop_serving(object.context->id);
}

void SpareBuffers::note_release(const Object& object) {
  if (object.type == ObjectType::queue && object.context) stop_serving(object.context->id);
  if (object.type == ObjectType::context) stop_serving(object.id);
}

void SpareBuffers::stop_serving(std::uint64_t context) {
  serves_[context] = false;
  drop(context);
}

void SpareBuffers::close() {
  is_closed_ = true;
  marked_ = offered_;
  spares_.clear();
}

bool SpareBuffers::serves(std::uint64_t context) const {
  const auto found = serves_.find(context);
  return !is_closed_ && found != serves_.end() && found->second;
}

bool SpareBuffers::drop(std::uint64_t context) {
  return std::erase_if(spares_, [&](const Spare& spare) { return spare.context == context; }) > 0;
}

}  // namespace cldiag::layer
