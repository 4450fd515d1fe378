#pragma once

#include <CL/cl_ext.h>

#include <span>
#include <string>
#include <string_view>

namespace cldiag {

struct ErrorCode {
  int value;
  std::string_view name;  ///< Empty for a vendor's code that has none.
  std::string_view meaning;
};

/// Vendors' codes that no header defines.
namespace code {
constexpr int intel_hang = -777;
constexpr int nvidia_fault = -9999;
}  // namespace code

/// Whether a call on a queue may give this code for a fault of an earlier command, whatever its own arguments are.
bool is_late_error(int value);

std::span<const ErrorCode> error_codes();
const ErrorCode* find_code(int value);
/// "CL_OUT_OF_RESOURCES (-5)", or the bare number for a code without a name.
std::string code_text(int value);

}  // namespace cldiag
