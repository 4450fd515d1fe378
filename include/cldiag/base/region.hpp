#pragma once

#include <optional>
#include <ranges>

#include "cldiag/base/intervals.hpp"

namespace cldiag {

/// Bytes of a buffer or of host memory: `slices` times `rows` runs of `width` bytes, in ascending order.
struct Region {
  std::uint64_t offset = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 1;
  std::uint64_t row_pitch = 0;
  std::uint64_t slices = 1;
  std::uint64_t slice_pitch = 0;

  bool operator==(const Region&) const = default;
  std::uint64_t runs() const { return width == 0 ? 0 : rows * slices; }
  Interval run(std::uint64_t index) const {
    const std::uint64_t begin = offset + index / rows * slice_pitch + index % rows * row_pitch;
    return {begin, begin + width};
  }
  std::uint64_t end() const { return offset + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width; }
  /// The last row counts with its padding.
  std::uint64_t padded_end() const { return std::max(end(), offset + slices * slice_pitch); }
  Interval hull() const { return {offset, end()}; }
  bool has_gaps() const { return runs() * width < end() - offset; }
  Region moved(std::uint64_t by) const { return {offset + by, width, rows, row_pitch, slices, slice_pitch}; }
  void serialize(auto& archive) { archive(offset, width, rows, row_pitch, slices, slice_pitch); }
};

/// The first bytes that both hold. Of two regions with millions of runs each, only the beginnings are compared.
inline std::optional<Interval> first_overlap(Region a, Region b) {
  constexpr std::uint64_t most_runs = 1 << 16;
  if (a.runs() == 0 || b.runs() == 0 || !a.hull().overlaps(b.hull())) return std::nullopt;
  for (Region* region : {&a, &b}) {
    if (!region->has_gaps()) *region = {region->offset, region->end() - region->offset};
  }
  if (a.runs() > b.runs()) std::swap(a, b);
  std::uint64_t next = 0;
  for (std::uint64_t i = 0; i < std::min(a.runs(), most_runs); ++i) {
    const Interval run = a.run(i);
    for (std::uint64_t beyond = b.runs(); next < beyond;) {
      const std::uint64_t middle = next + (beyond - next) / 2;
      b.run(middle).end <= run.begin ? next = middle + 1 : beyond = middle;
    }
    if (next < b.runs() && b.run(next).overlaps(run))
      return Interval{std::max(run.begin, b.run(next).begin), std::min(run.end, b.run(next).end)};
  }
  return std::nullopt;
}

}  // namespace cldiag
