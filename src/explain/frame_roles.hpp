#pragma once

#include "cldiag/evidence/logged_crash.hpp"

namespace cldiag {

/// Gives each frame its role, and finds the OpenCL call and the kernel on the stack.
void identify_frames(LoggedCrash& crash);

/// By a library's file name.
bool is_compiler_library(const std::string& file);
bool is_driver_library(const std::string& file);

}  // namespace cldiag
