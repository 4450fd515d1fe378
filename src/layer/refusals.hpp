// Why the driver refused a call, for the mistakes that its code leaves a user guessing at. Empty where that is not
// known.
#pragma once

#include "state.hpp"

namespace cldiag::layer {

// These two ask the driver, and so are called without the lock.
std::string why_not_built(cl_program program, const Context& context);
std::string why_no_kernel(cl_program program, const char* name);

std::string why_not_set(const Kernel& kernel, cl_uint index, std::size_t size, cl_int code);
std::string why_not_launched(const Kernel& kernel, cl_int code);
std::string why_not_transferred(const Buffer& buffer, std::size_t offset, std::size_t size);

}  // namespace cldiag::layer
