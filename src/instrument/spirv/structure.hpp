#pragma once

#include "instrument/spirv/loops.hpp"

namespace cldiag::instrument::spirv {

/// The OpenCL C for one block.
struct BlockText {
  std::string statements;
  std::string condition;
  std::string opposite;
};

/// Arranges the blocks in ifs and loops, with no goto, since the proofs and the check of barriers need that. `texts`
/// is in the order of the code's blocks.
std::string structured(const Code& code, const Loops& loops, const std::vector<BlockText>& texts);

}  // namespace cldiag::instrument::spirv
