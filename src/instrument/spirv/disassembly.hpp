#pragma once

#include <deque>
#include <string>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument::spirv {

/// As spirv-dis prints it. Ids begin with %, and differ between the modules of one program.
struct Instruction {
  std::string op;  ///< Without its "Op".
  std::string id;
  Lines words;
};

/// Runs spirv-dis on the module. Of the debug information it keeps the lines, the scopes and the names of variables.
/// An instruction that spirv-dis cannot read becomes "Unknown" with its opcode, and such a decoration "Unknown" too.
std::deque<Instruction> disassemble(const std::string& module, std::size_t number);

}  // namespace cldiag::instrument::spirv
