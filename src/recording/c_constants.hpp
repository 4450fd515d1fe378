// Numbers of OpenCL's headers as C spells them.
#pragma once

#include "cldiag/recording/call.hpp"

namespace cldiag::recording {

/// The flags of this function, such as "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR".
std::string flags_text(Function function, std::uint64_t flags);

/// The name of an image's type, of a part of its format, or of a sampler's mode; otherwise the number.
std::string constant_text(std::uint32_t value);

}  // namespace cldiag::recording
