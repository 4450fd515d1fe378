#pragma once

#include <set>

#include "layer/session/session.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {

/// Follows what the program has written of each memory object that began without content. Its functions need the
/// session's lock.
class WrittenBytes {
 public:
  explicit WrittenBytes(Session& session) : session_(session) {}

  /// After a call that succeeded. It marks the stale memory of a new object, where that is safe.
  void note(Call& call);
  void forget(const Object& object) { written_.erase(object.id); }

  /// The bytes in this extent of a whole buffer that no command can have written, counted from the extent's start.
  std::vector<Interval> unwritten(const Buffer& buffer, const Interval& extent) const;
  bool is_unmarked(const Buffer& object) const { return stale_.contains(object.root().id); }
  /// Whether other bytes than the unwritten ones may hold what its memory held before.
  bool may_be_stale(const Buffer& object) const;

 private:
  void note_new(Call& call);
  void follow_stale(Call& call, const std::vector<MemoryAccess>& accesses);

  Session& session_;
  // These go by the ids of whole objects.
  std::map<std::uint64_t, IntervalSet> written_;  ///< Of buffers.
  std::set<std::uint64_t> stale_;                 ///< Those that could not be marked, and their copies.
};

}  // namespace cldiag::layer
