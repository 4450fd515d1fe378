#include "layer/checks/capture/stale_memory.hpp"

#include "cldiag/evidence/stale_mark.hpp"
#include "layer/checks/capture/snapshot_file.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t marked_at_once = std::size_t{4} << 20;

class Marker {
 public:
  Marker(Session& session, const Buffer& object, const OwnQueue& queue)
      : session_(session), driver_(session.driver), object_(object), queue_(queue) {}

  bool mark_buffer() const {
    const Owned<cl_mem> copy =
        own(session_, is_restricted() ? driver_.clCreateBuffer(object_.context->get(), CL_MEM_READ_WRITE,
                                                               std::min(object_.size, marked_at_once), nullptr, nullptr)
                                      : nullptr);
    if (is_restricted() && !copy) return false;
    const auto move = [&](cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset, std::size_t size) {
      return !copy || driver_.clEnqueueCopyBuffer(queue_.get(), from, to, from_offset, to_offset, size, 0, nullptr,
                                                  nullptr) == CL_SUCCESS;
    };
    cl_mem reachable = copy ? copy.get() : object_.get();
    return in_parts(
        object_.size, marked_at_once,
        [&](std::size_t at, std::span<char> part) {
          return move(object_.get(), at, reachable, 0, part.size()) &&
                 queue_.read(reachable, copy ? 0 : at, part.size(), part.data());
        },
        [&](std::size_t at, std::span<char> part) {
          return queue_.write(reachable, copy ? 0 : at, part.size(), part.data()) &&
                 move(reachable, 0, object_.get(), at, part.size());
        });
  }

  bool mark_image() const {
    const Triple origin{};
    const std::size_t* const shape = object_.shape.data();
    if (is_restricted() || object_.pixel_bytes == 0) {
      const cl_uint4 black{};
      return driver_.clEnqueueFillImage(queue_.get(), object_.get(), &black, origin.data(), shape, 0, nullptr,
                                        nullptr) == CL_SUCCESS &&
             queue_.finish();
    }
    const std::size_t bytes = object_.pixel_bytes * shape[0] * shape[1] * shape[2];
    const auto with = [&](auto transfer) {
      return [&, transfer](std::size_t /*at*/, std::span<char> all) {
        return transfer(queue_.get(), object_.get(), CL_FALSE, origin.data(), shape, 0, 0, all.data(), 0, nullptr,
                        nullptr) == CL_SUCCESS;
      };
    };
    return in_parts(bytes, bytes, with(driver_.clEnqueueReadImage), with(driver_.clEnqueueWriteImage));
  }

  bool mark_block(bool is_intels) const {
    const auto function = block_copier(driver_, *object_.context->devices.front(), is_intels);
    const auto copy = [&](void* to, const void* from, std::size_t size) {
      return function != nullptr && function(queue_.get(), CL_FALSE, to, from, size, 0, nullptr, nullptr) == CL_SUCCESS;
    };
    char* const block = static_cast<char*>(object_.handle);
    return in_parts(
        object_.size, marked_at_once,
        [&](std::size_t at, std::span<char> part) { return copy(part.data(), block + at, part.size()); },
        [&](std::size_t at, std::span<char> part) { return copy(block + at, part.data(), part.size()); });
  }

 private:
  bool is_restricted() const { return (object_.flags & host_access_flags) != 0; }

  bool in_parts(std::size_t bytes, std::size_t at_once, const auto& read, const auto& write) const {
    // A GPU's driver may answer the read without looking at the memory that a kernel will get.
    const bool reads_the_memory = is_one_cpu(*object_.context);
    const auto completes = [&](bool enqueued) { return queue_.finish() && enqueued; };
    std::vector<char> held(std::min(bytes, at_once));
    for (std::size_t at = 0; at < bytes; at += at_once) {
      const std::span<char> part(held.data(), std::min(at_once, bytes - at));
      if (!completes(read(at, part))) return false;
      if ((mark_stale_bytes(part) || !reads_the_memory) && !completes(write(at, part))) return false;
    }
    return true;
  }

  Session& session_;
  const Driver& driver_;
  const Buffer& object_;
  const OwnQueue& queue_;
};

}  // namespace

bool is_in_hosts_reach(const Buffer& object, Function made_by) {
  return object.host_access || made_by == Function::clHostMemAllocINTEL || made_by == Function::clSharedMemAllocINTEL;
}

bool mark_stale_memory(Session& session, const Buffer& object, Function made_by) {
  const OwnWork marked;
  if (is_in_hosts_reach(object, made_by)) {
    mark_stale_bytes({static_cast<char*>(object.handle), object.size});
    return true;
  }
  const std::shared_ptr<OwnQueue> queue = session.own_queue(*object.context, *object.context->devices.front());
  if (!queue) return false;
  const Marker marker(session, object, *queue);
  return object.kind == Buffer::Kind::buffer  ? marker.mark_buffer()
         : object.kind == Buffer::Kind::image ? marker.mark_image()
                                              : marker.mark_block(made_by != Function::clSVMAlloc);
}

}  // namespace cldiag::layer
