// The little that is done to a SPIR-V module outside the worker.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cldiag {

inline bool is_spirv(std::string_view bytes) { return bytes.starts_with("\x03\x02\x23\x07"); }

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
