// Which bytes of one buffer the work-items of a launch touch. The accesses are those of one group, and other groups
// make the same, moved by the slopes.
#pragma once

#include <map>
#include <unordered_map>

#include "cldiag/base/intervals.hpp"
#include "instrument/lockstep/memory.hpp"

namespace cldiag::instrument::lockstep {

/// Bytes that a work-item touches, or a group, or many groups.
struct Share {
  Interval bytes;
  std::size_t owner = 0;
  bool writes = false;
};

class BufferUse {
 public:
  explicit BufferUse(bool is_read) : is_read_(is_read) {}

  void add(const Slopes& slopes, const Share& share) { by_slopes_[slopes].unordered.push_back(share); }
  /// The work-item surely writes all of these bytes.
  void define(const Slopes& slopes, const Share& share);
  /// Whether it has written them itself, or another of its group has before a barrier.
  bool is_defined_for(const Slopes& slopes, const Share& share) const;
  void pass_barrier(bool orders_buffers);

  /// The accesses so far were those of the first of these groups. Returns how many intervals it had to handle.
  std::size_t end_groups(const Slopes& groups);
  void forget_groups() { by_slopes_.clear(); }

  // These hold for all groups that have ended.
  bool may_race();
  /// How many bytes from the start are defined, if this many were before.
  std::uint64_t extend(std::uint64_t defined_start) const;

 private:
  struct Write {
    Share share;
    std::size_t barriers = 0;
  };
  struct Accesses {
    std::vector<Share> unordered;  ///< Since the last barrier that orders buffers.
    std::vector<Interval> read;
    std::vector<Interval> written;
    std::vector<Interval> defined;
    std::unordered_map<std::uint64_t, Write> first_writes;  ///< By offset.
    bool may_race = false;
  };

  static void order(Accesses& accesses);

  bool is_read_;
  std::size_t barriers_ = 0;
  std::map<Slopes, Accesses> by_slopes_;
  std::vector<Share> ended_;
  std::vector<Interval> defined_;
  bool may_race_ = false;
};

}  // namespace cldiag::instrument::lockstep
