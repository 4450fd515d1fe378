// Helper programs, such as nvidia-smi and Clang.
#pragma once

#include <functional>

#include "cldiag/os/process.hpp"

namespace cldiag::os {

/// Hands the program's output to `take`, piece by piece. Nothing if it takes too long, or `take` returns false.
std::optional<Exit> run_tool(const Lines& command, double seconds, const std::function<bool(std::string_view)>& take);

/// The output of a helper program, if it exists and succeeds in time.
std::optional<std::string> tool_output(const Lines& command, double seconds = 5);

}  // namespace cldiag::os
