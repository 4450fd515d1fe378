#pragma once

#include <list>

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// Small buffers that the program has released, which it gets again in place of new ones. Libraries make such a buffer
/// in each of their calls, and to fill its zones on a device takes as long as a short kernel.
///
/// A buffer comes back under its old handle, since NVIDIA's driver crashes on sub-buffers that overlap. It does so only
/// after a marker has shown that its commands have ended, and only in a context that has had one in-order queue.
class SpareBuffers {
 public:
  struct Spare {
    std::shared_ptr<PaddedMemory> memory;
    Owned<cl_mem> buffer;
    cl_mem_flags flags = 0;
    std::uint64_t context = 0;
    std::uint64_t number = 0;
    std::shared_ptr<_cl_event> marker;
  };

  explicit SpareBuffers(Session& session) : session_(session) {}

  /// Called without the session's lock.
  std::optional<Spare> take(const Context& context, const CreateBuffer& wanted, ZoneSizes zones);
  bool give_way(const Context& context);

  // These need the lock.
  /// For the last release of a buffer whose zones are known to be whole.
  void offer(const Buffer& buffer, std::shared_ptr<PaddedMemory> memory);
  void before_call(Call& call);
  void note_created(const Object& object);
  void note_release(const Object& object);
  /// From now on no buffer's zones are known to be whole.
  void close();

 private:
  void mark(const Call& launch);
  bool serves(std::uint64_t context) const;
  void stop_serving(std::uint64_t context);
  bool drop(std::uint64_t context);

  Session& session_;
  std::list<Spare> spares_;               ///< The oldest first.
  std::map<std::uint64_t, bool> serves_;  ///< For each context that has had a queue.
  std::uint64_t offered_ = 0;
  std::uint64_t marked_ = 0;  ///< The number of the last spare before the latest marker.
  bool is_closed_ = false;
};

}  // namespace cldiag::layer
