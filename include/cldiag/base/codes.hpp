#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cldiag {

struct ErrorCode {
  int value;
  std::string_view name;  ///< Empty for a vendor's code that has none.
  std::string_view meaning;
};

/// The codes that rules refer to, so that no rule needs the OpenCL headers.
namespace code {
constexpr int device_not_found = -1;
constexpr int device_not_available = -2;
constexpr int allocation_failure = -4;
constexpr int out_of_resources = -5;
constexpr int out_of_host_memory = -6;
constexpr int build_failure = -11;
constexpr int failed_event_in_wait_list = -14;
constexpr int compile_failure = -15;
constexpr int invalid_platform = -32;
constexpr int invalid_context = -34;
constexpr int invalid_queue = -36;
constexpr int invalid_mem_object = -38;
constexpr int invalid_program = -44;
constexpr int program_not_built = -45;
constexpr int invalid_kernel_name = -46;
constexpr int invalid_kernel = -48;
constexpr int arguments_not_set = -52;
constexpr int invalid_work_group_size = -54;
constexpr int invalid_work_item_size = -55;
constexpr int invalid_event = -58;
constexpr int invalid_buffer_size = -61;
constexpr int intel_hang = -777;
constexpr int platform_not_found = -1001;
constexpr int nvidia_fault = -9999;
}  // namespace code

std::span<const ErrorCode> error_codes();
const ErrorCode* find_code(int value);
/// "CL_OUT_OF_RESOURCES (-5)", or the bare number for a code without a name.
std::string code_text(int value);

}  // namespace cldiag
