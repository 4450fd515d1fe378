// The little that is done to a SPIR-V module outside the worker.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cldiag {

inline bool is_spirv(std::string_view bytes) { return bytes.starts_with("\x03\x02\x23\x07"); }

enum SpirvOpcode : std::uint16_t {
  op_undefined = 1,
  op_source_extension = 4,
  op_import_set = 11,
  op_extended = 12,
  op_entry_point = 15,
  op_execution_mode = 16,
  op_capability = 17,
  op_spec_true = 48,
  op_spec_false = 49,
  op_spec_number = 50,
  op_function = 54,
  op_parameter = 55,
  op_function_end = 56,
  op_decorate = 71,
  op_label = 248,
  op_execution_mode_id = 331,
  op_decorate_id = 332,
  op_decorate_string = 5632
};

struct SpirvInstruction {
  std::size_t offset = 0;
  std::size_t bytes = 0;  ///< A damaged one takes the rest of the module.
  std::uint32_t opcode = 0;
  std::array<std::uint32_t, 4> operands{};  ///< The first ones.
};
std::vector<SpirvInstruction> spirv_instructions(std::string_view module);

/// Makes `value` the default of the specialisation constant, so that the module alone says what the driver built.
void specialise(std::string& module, std::uint32_t constant, std::string_view value);

}  // namespace cldiag
