// The lines of a driver's build log.
#pragma once

#include <optional>

#include "cldiag/base/text.hpp"

namespace cldiag {

struct CompilerError {
  std::string file;  ///< Empty for the program's own source, which each driver gives another name.
  int line = 0;
  std::string message;
  bool is_opencl = false;  ///< The name of the file shows that it was OpenCL C.
};

std::optional<CompilerError> read_compiler_error(std::string_view line);

/// The extension whose absence gives this message; empty if there is none.
std::string extension_needed(std::string_view message);

/// "fp64, for the type double (cl_khr_fp64)"
std::string extension_text(const std::string& extension);

}  // namespace cldiag
