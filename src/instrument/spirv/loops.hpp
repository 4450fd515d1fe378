#pragma once

#include "instrument/spirv/code.hpp"

namespace cldiag::instrument::spirv {

/// Blocks go by their positions, and loops by that of their first block.
class Loops {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  explicit Loops(const Code& code);

  /// The innermost that holds it.
  std::size_t of(std::size_t block) const { return innermost_[block]; }
  std::size_t around(std::size_t loop) const { return outer_[loop]; }
  /// `none` holds every block.
  bool holds(std::size_t loop, std::size_t block) const;

 private:
  void find(const BasicBlock& head);

  std::vector<std::size_t> innermost_;
  std::vector<std::size_t> outer_;
};

/// The private variables that are new in each round of a loop, with that loop. A module declares all of a function's
/// variables at its start, where each would count as set in the rounds after its first write.
std::unordered_map<const Storage*, std::size_t> variables_of_loops(const Code& code, const Loops& loops);

}  // namespace cldiag::instrument::spirv
