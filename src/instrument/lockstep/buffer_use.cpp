#include "instrument/lockstep/buffer_use.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"

namespace cldiag::instrument::lockstep {
namespace {

using Intervals = std::vector<Interval>;

constexpr std::size_t most_intervals = 1 << 19;

Intervals merged(Intervals intervals) {
  std::ranges::sort(intervals, {}, &Interval::begin);
  IntervalSet set;
  for (const Interval& one : intervals) set.add(one);
  return set.all();
}

/// How far the shares so far reach, with and without those of any one owner.
class Reach {
 public:
  std::uint64_t without(std::size_t owner) const { return owner == owner_ ? of_others_ : furthest_; }
  void add(const Share& share) {
    if (share.owner != owner_) of_others_ = std::max(of_others_, std::min(furthest_, share.bytes.end));
    if (share.bytes.end > furthest_) std::tie(furthest_, owner_) = std::pair(share.bytes.end, share.owner);
  }

 private:
  std::uint64_t furthest_ = 0;
  std::size_t owner_ = 0;
  std::uint64_t of_others_ = 0;
};

/// Whether one owner writes a byte that another touches. It sorts the shares.
bool has_conflict(std::vector<Share>& shares) {
  std::ranges::sort(shares, {}, [](const Share& share) { return share.bytes.begin; });
  Reach touched;
  Reach written;
  for (const Share& share : shares) {
    if (share.bytes.begin < (share.writes ? touched : written).without(share.owner)) return true;
    touched.add(share);
    if (share.writes) written.add(share);
  }
  return false;
}

void add_shares(std::vector<Share>& shares, const Intervals& read, const Intervals& written, std::size_t owner,
                std::uint64_t shift) {
  for (const Intervals* list : {&read, &written}) {
    for (const Interval& one : *list) shares.push_back({{one.begin + shift, one.end + shift}, owner, list == &written});
  }
}

/// The groups along one dimension.
struct Row {
  std::uint64_t step = 0;
  std::uint64_t count = 1;

  bool may_conflict(const Intervals& read, const Intervals& written) const {
    if (written.empty()) return false;
    const Intervals& other = read.empty() ? written : read;
    const std::uint64_t span =
        std::max(written.back().end, other.back().end) - std::min(written.front().begin, other.front().begin);
    if (step == 0 || span <= step) return step == 0;
    // Groups that lie further apart than this cannot meet.
    const std::uint64_t near = std::min(count, span / step + 1);
    if (near > most_intervals / (read.size() + written.size())) return true;
    std::vector<Share> shares;
    for (std::size_t group = 0; group < near; ++group) add_shares(shares, read, written, group, group * step);
    return has_conflict(shares);
  }

  /// What all of them touch. None if that is in too many pieces.
  std::optional<Intervals> repeat(const Intervals& intervals) const {
    Intervals all;
    for (const Interval& one : intervals) {
      if (one.size() >= step) {
        all.push_back({one.begin, one.end + (count - 1) * step});
        continue;
      }
      if (all.size() + count > most_intervals) return std::nullopt;
      for (std::uint64_t shift = 0; shift < count * step; shift += step)
        all.push_back({one.begin + shift, one.end + shift});
    }
    return merged(std::move(all));
  }

  Intervals repeat_or_cover(const Intervals& intervals) const {
    if (std::optional<Intervals> exact = repeat(intervals)) return std::move(*exact);
    return {{intervals.front().begin, intervals.back().end + (count - 1) * step}};
  }
};

}  // namespace

void BufferUse::define(const Slopes& slopes, const Share& share) {
  Accesses& accesses = by_slopes_[slopes];
  accesses.defined.push_back(share.bytes);
  if (is_read_) accesses.first_writes.try_emplace(share.bytes.begin, Write{share, barriers_});
}

bool BufferUse::is_defined_for(const Slopes& slopes, const Share& share) const {
  const auto accesses = by_slopes_.find(slopes);
  if (accesses == by_slopes_.end()) return false;
  const auto found = accesses->second.first_writes.find(share.bytes.begin);
  if (found == accesses->second.first_writes.end()) return false;
  const Write& write = found->second;
  return write.share.bytes.end >= share.bytes.end && (write.share.owner == share.owner || write.barriers < barriers_);
}

void BufferUse::order(Accesses& accesses) {
  accesses.may_race = has_conflict(accesses.unordered) || accesses.may_race;
  for (const Share& share : accesses.unordered)
    (share.writes ? accesses.written : accesses.read).push_back(share.bytes);
  accesses.unordered.clear();
}

void BufferUse::pass_barrier(bool orders_buffers) {
  ++barriers_;
  if (!orders_buffers) return;
  for (auto& [slopes, accesses] : by_slopes_) order(accesses);
}

std::size_t BufferUse::end_groups(const Slopes& groups) {
  std::size_t handled = 0;
  for (auto& [slopes, own] : by_slopes_) {
    order(own);
    std::vector<Row> rows;
    std::uint64_t back = 0;  // To the group that lies lowest.
    for (std::size_t d = 0; d < groups.size(); ++d) {
      const Row row{static_cast<std::uint64_t>(std::abs(slopes.at(d))), static_cast<std::uint64_t>(groups.at(d))};
      if (row.count > 1) rows.push_back(row);
      if (slopes.at(d) < 0) back += (row.count - 1) * row.step;
    }
    std::ranges::sort(rows, {}, &Row::step);
    for (Intervals* list : {&own.read, &own.written, &own.defined}) {
      for (Interval& one : *list) one = {one.begin - back, one.end - back};
      *list = merged(std::move(*list));
    }
    for (const Row& row : rows) {
      own.may_race = own.may_race || row.may_conflict(own.read, own.written);
      handled += std::min<std::size_t>(row.count * (own.read.size() + own.written.size()), most_intervals);
      own.read = row.repeat_or_cover(own.read);
      own.written = row.repeat_or_cover(own.written);
      own.defined = row.repeat(own.defined).value_or(Intervals());
    }
    may_race_ = may_race_ || own.may_race;
    add_shares(ended_, own.read, own.written, ended_.size(), 0);
    append(defined_, own.defined);
  }
  forget_groups();
  return handled;
}

bool BufferUse::may_race() { return may_race_ || has_conflict(ended_); }

std::uint64_t BufferUse::extend(std::uint64_t defined_start) const {
  for (const Interval& one : merged(defined_)) {
    if (one.begin <= defined_start) defined_start = std::max(defined_start, one.end);
  }
  return defined_start;
}

}  // namespace cldiag::instrument::lockstep
