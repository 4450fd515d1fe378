#pragma once

#include "instrument/lockstep/memory.hpp"

namespace cldiag::instrument::lockstep {

/// The bytes of one buffer that each work-item of the first group may touch. Other groups touch the same, moved by the
/// slopes.
class Shares {
 public:
  void add(Who who, std::int64_t offset, std::uint64_t bytes) {
    parts_.push_back({offset, offset + static_cast<std::int64_t>(bytes), who});
  }
  /// False if an earlier access had others.
  bool take_slopes(const Slopes& slopes) { return slopes == slopes_.emplace(slopes_.value_or(slopes)); }
  /// Whether no two work-items of the launch touch the same byte. It gives up where that takes long to find out.
  bool are_apart(const Slopes& groups) const;

 private:
  struct Part {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::int64_t owner = 0;
  };

  /// Joins the parts that meet. False if two owners overlap.
  static bool merge(std::vector<Part>& parts);

  std::vector<Part> parts_;
  std::optional<Slopes> slopes_;
};

}  // namespace cldiag::instrument::lockstep
