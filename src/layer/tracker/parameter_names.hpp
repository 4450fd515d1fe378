#pragma once

#include "cldiag/base/text.hpp"
#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

/// What a declaration says in the language's own words. A macro or a typedef leaves `kind` unknown.
struct DeclaredParameter {
  std::string name;
  std::string type;  ///< As CL_KERNEL_ARG_TYPE_NAME gives it.
  Kernel::Parameter kind = Kernel::Parameter::unknown;
  bool is_read_only = false;
};

/// Empty unless the source spells the kernel's parameters out plainly. Most drivers tell of them only after a build
/// option that the program could notice.
std::vector<DeclaredParameter> declared_parameters(std::string_view source, const std::string& kernel);

}  // namespace cldiag::layer
