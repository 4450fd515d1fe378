#pragma once

#include <string>

namespace cldiag {

/// As C++ spells it; the symbol itself if it is not mangled.
std::string demangled(const std::string& symbol);

/// A kernel's name as its author would know it. SYCL names a kernel by a type, which is often that of a lambda.
std::string readable_kernel(const std::string& symbol);

/// The same for each mangled name in a sentence.
std::string with_readable_kernels(std::string_view sentence);

}  // namespace cldiag
