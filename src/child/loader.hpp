#pragma once

#include <string>

namespace cldiag::child {

/// Opens the system's OpenCL loader. Returns why that failed, or nothing.
std::string open_loader();

/// Null if the loader lacks it.
void* loader_function(const std::string& name);

/// The loader's file, and its name and version if it tells them.
std::string describe_loader();

}  // namespace cldiag::child
