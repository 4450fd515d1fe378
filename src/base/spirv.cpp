#include "cldiag/base/spirv.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace cldiag {

std::vector<SpirvInstruction> spirv_instructions(std::string_view module) {
  constexpr std::size_t header_bytes = 20;
  std::vector<SpirvInstruction> all;
  for (std::size_t at = header_bytes; at < module.size(); at += all.back().bytes) {
    std::array<std::uint32_t, 5> words{};
    const std::size_t rest = module.size() - at;
    std::memcpy(words.data(), module.data() + at, std::min(sizeof words, rest));
    const std::size_t bytes = 4 * std::size_t{words[0] >> 16};
    all.push_back(
        {at, bytes == 0 ? rest : std::min(bytes, rest), words[0] & 0xFFFF, {words[1], words[2], words[3], words[4]}});
  }
  return all;
}

void specialise(std::string& module, std::uint32_t constant, std::string_view value) {
  constexpr std::uint32_t spec_id = 1;
  constexpr std::size_t before_value = 12;
  std::set<std::uint32_t> ids;
  for (const auto& [offset, bytes, opcode, operands] : spirv_instructions(module)) {
    if (opcode == op_decorate && operands[1] == spec_id && operands[2] == constant) ids.insert(operands[0]);
    if (!ids.contains(operands[1])) continue;
    if (opcode == op_spec_true || opcode == op_spec_false)
      module[offset] =
          static_cast<char>(value.find_first_not_of('\0') != std::string_view::npos ? op_spec_true : op_spec_false);
    if (opcode != op_spec_number || bytes < before_value + value.size()) continue;
    std::fill_n(module.data() + offset + before_value, bytes - before_value, '\0');
    value.copy(module.data() + offset + before_value, value.size());
  }
}

}  // namespace cldiag
