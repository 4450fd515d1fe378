// Which bytes of the program's buffers have been written. A buffer whose bytes are all defined has no state here.
#pragma once

#include <unordered_map>

#include "cldiag/protocol/requests.hpp"
#include "layer/checks/kernel/launching.hpp"

namespace cldiag::layer {

/// One buffer, with its sub-buffers. The session's lock guards its fields.
struct PartlyDefined {
  struct Write {
    protocol::EarlierWrite what;
    std::uint64_t after_launch = 0;
    platform::CallSite site;
  };

  std::uint64_t size = 0;
  std::shared_ptr<Context> context;
  bool is_shared = false;  ///< It is a block of shared virtual memory.
  IntervalSet by_host;     ///< And by the launches that were proved to fill the buffer's start.
  /// Where the latest of those ended. `by_host` has only whole bytes of bits from it, since it is rounded outwards.
  std::uint64_t filled_end = 0;
  std::vector<Write> history;
  bool has_padding = false;
  bool lost_bits = false;  ///< They made room for the program, so what kernels had written is no longer known.
  /// One bit for each byte, from the first checked launch on.
  std::shared_ptr<_cl_mem> bits;
  /// What the host has written since. Each queue sets those bits before its next launch, and counts how many it has.
  std::vector<Interval> later;
  std::map<std::uint64_t, std::size_t> applied;
};

/// For each argument of a launch; null where all is defined.
using ArgumentStates = std::vector<std::shared_ptr<PartlyDefined>>;

/// Whatever cannot be followed counts as having written all that it could. Unless noted, its functions need the
/// session's lock.
class Definedness {
 public:
  explicit Definedness(Session& session) : session_(session) {}

  void before_call(const Call& call);
  void after_call(const Call& call);
  void forget(const Object& object);
  /// Frees the bits of the context's buffers.
  void give_way(const Context& context);
  /// Whether a command that the layer does not see may have written a buffer. From then on none is followed.
  bool has_unseen_writes() const { return unseen_writes_ || session_.tracker.has_unseen_commands(); }

  /// Also notes in the launch's arguments what is defined of them.
  ArgumentStates look_up(Launch& launch, const std::vector<std::shared_ptr<Buffer>>& buffers);
  /// `followed` are the parameters whose bits the kernel keeps. Without an interface, it ran unchecked.
  void note_launch(const Call& call, const std::vector<std::shared_ptr<Buffer>>& buffers,
                   const protocol::KernelInterface* interface, const std::set<std::uint32_t>& followed,
                   const protocol::SettledBuffers& settled);

  /// Called without the lock. Gives the buffer its bits, and brings them up to date before the queue's next command.
  /// Null if the driver refuses.
  std::shared_ptr<_cl_mem> prepare(PartlyDefined& state, Preamble& preamble);

 private:
  std::shared_ptr<PartlyDefined> state_of(const Buffer* buffer) const;
  void define(const Buffer& buffer, const std::vector<Interval>& bytes);
  void settle(const Buffer& buffer, PartlyDefined& state, const protocol::SettledBuffer& settled);
  void note_write(const Call& call, const MemoryUse& use, const MemoryUse* source);
  bool copies_bits(const Call& call, const Transfer& transfer) const;
  void copy_bits(const Call& call, const Transfer& transfer);
  void set_bits_at_once(const Call& call, const MemoryUse& use);
  /// Called without the lock.
  std::shared_ptr<_cl_mem> make_bits(const PartlyDefined& state, const std::vector<Interval>& defined,
                                     std::uint64_t filled_end, const Queue& queue);

  Session& session_;
  bool unseen_writes_ = false;
  std::unordered_map<std::uint64_t, std::shared_ptr<PartlyDefined>>
      states_;  ///< By the id of a buffer or a sub-buffer.
};

/// Called without the lock. The bytes whose bits are set; none if the driver refuses.
std::vector<Interval> read_defined(const OwnQueue& queue, cl_mem bits, std::uint64_t size);

}  // namespace cldiag::layer
