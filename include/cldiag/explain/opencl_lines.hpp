#pragma once

#include <string>
#include <string_view>

namespace cldiag {

/// Whether the word is one of OpenCL's functions or constants.
bool is_opencl_name(std::string_view word);

/// What is about OpenCL in a line that a program printed: an error, a driver's message, or a line that names OpenCL
/// or one of its functions or constants. Empty for any other line.
std::string opencl_part(std::string_view line);

}  // namespace cldiag
