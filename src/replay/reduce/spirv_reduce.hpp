// Shrinks a SPIR-V module with Khronos' tools.
#pragma once

#include <functional>

#include "replay/reduce/data.hpp"
#include "replay/reduce/goal.hpp"

namespace cldiag::replay {

bool has_spirv_reduce();

/// The bytes of all its modules.
std::string whole_module(const CapturedProgram& program);
std::size_t instruction_count(const CapturedProgram& program);

/// Takes away the modules that are not needed, the other kernels with their functions, and all debug information but
/// the lines.
void prune_module(const Capture& current, const Attempt& attempt);

/// It works on the first module, and gives `take` each smaller capture that passes the test. False if spirv-reduce did
/// not come to its end.
bool run_spirv_reduce(const Goal& goal, const Capture& start, double deadline,
                      const std::function<void(Capture)>& take);

/// Empty without spirv-dis.
std::string disassembly_of(const CapturedProgram& program);

}  // namespace cldiag::replay
