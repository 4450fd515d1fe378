// Handles that are NULL, released, another context's, or a parent process's.
#pragma once

#include "call.hpp"

namespace cldiag::layer {

void check_handles(Call& call);
/// A buffer that a kernel holds as an argument, at clSetKernelArg or at the launch.
void check_argument(Call& call, const Kernel& kernel, cl_uint index, const Buffer& buffer);
void report_ignored(Call& call, const CallError& error, const std::string& consequence, Place place = {});

void report_shared(Call& call, const Kernel& kernel, cl_uint index);

}  // namespace cldiag::layer
