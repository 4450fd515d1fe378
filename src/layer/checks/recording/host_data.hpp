// Takes what passes between the host's memory and OpenCL. It adds no wait, so it reads the memory of a command that
// does not block only at the moment when the program learns that the command has ended. Later, that memory may be gone.
#pragma once

#include <deque>

#include "layer/checks/recording/translator.hpp"
#include "layer/checks/recording/writer.hpp"

namespace cldiag::layer {

/// What a wait has shown.
struct Completion {
  recording::Id queue = 0;
  std::uint64_t call = 0;
  bool with_earlier = false;  ///< All earlier commands of the queue have ended too.
};

class HostData {
 public:
  HostData(RecordingWriter& writer, const recording::Objects& objects, const Translator& translator)
      : writer_(writer), objects_(objects), translator_(translator) {}

  /// Before the driver gets the call: gives it its data. Returns why not, or nothing.
  std::string supply(Translation& translation);
  /// Before a command: a write for each of its fine-grained blocks that the host may have changed.
  std::vector<recording::Call> writes_before(const recording::Call& command);

  /// The driver has accepted the call. `side` is where its data lies from `host` on.
  void follow(const recording::Call& call, char* host, const Region& side, bool may_be_held_back);
  void complete(std::span<const Completion> completions);
  /// The program may learn of the end of its commands in a way that the layer cannot see.
  void lose_track();

 private:
  struct Transfer {
    enum class Kind : std::uint8_t { to_host, from_host, use_of_block };

    Kind kind = Kind::to_host;
    std::uint64_t call = 0;
    recording::Id queue = 0;
    char* host = nullptr;
    Region side;
    recording::Id object = 0;  ///< Its mapping, or its block.
    std::string data;          ///< Of a write, as it was when it was enqueued.
    bool is_hashed = false;
    bool keeps_content = false;   ///< It is a map for writing that does not invalidate its region.
    std::vector<Interval> stale;  ///< Of a mapping, the bytes that nothing had written.
    bool is_lost = false;

    Interval addresses() const { return side.moved(reinterpret_cast<std::uintptr_t>(host)).hull(); }
  };

  void follow_blocks(const recording::Call& call, char* host);
  void add(Transfer transfer);
  void finish(const Transfer& transfer);
  void lose(Transfer& transfer);
  std::vector<recording::Id> fine_blocks_of(const recording::Call& command) const;
  std::vector<Interval> stale_parts(const recording::Call& map, const Region& side) const;

  RecordingWriter& writer_;
  const recording::Objects& objects_;
  const Translator& translator_;
  std::deque<Transfer> pending_;
  std::map<recording::Id, Region> mapped_;
  std::map<recording::Id, std::string> before_writing_;  ///< What each region held when the host got it to write.
  std::map<recording::Id, const char*> fine_blocks_;
  bool queues_are_linked_ = false;  ///< A command has waited for one of another queue.
};

}  // namespace cldiag::layer
