#include "instrument/spirv/disassembly.hpp"

#include <iomanip>
#include <set>
#include <sstream>

#include "cldiag/base/spirv.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// spirv-dis refuses a module whose debug information departs from Khronos' grammar, as that of DPC++ 2025 and of the
/// translator for LLVM 15 does. So it gets none of the types, and the newer sets under a name that it does not know.
std::string with_less_debug_information(const std::string& module) {
  constexpr std::uint32_t import_set = 11;
  constexpr std::uint32_t extended = 12;
  const std::set<std::uint32_t> wanted{20, 21, 22, 23, 24, 25, 26, 28, 29, 35, 103, 104};
  std::set<std::uint32_t> debug_sets;
  const std::vector<SpirvInstruction> all = spirv_instructions(module);
  std::string kept = module.substr(0, all.empty() ? npos : all.front().offset);
  for (const auto& [offset, bytes, opcode, operands] : all) {
    const std::string_view instruction = std::string_view(module).substr(offset, bytes);
    if (opcode == import_set && contains(instruction, "DebugInfo")) {
      debug_sets.insert(operands[0]);
      kept += replaced(std::string(instruction), "Shader.DebugInfo", "Shader_DebugInfo");
    } else if (opcode != extended || !debug_sets.contains(operands[2]) || wanted.contains(operands[3])) {
      kept += instruction;
    }
  }
  return kept;
}

std::string run_disassembler(const std::string& module) {
  constexpr double most_seconds = 120;
  const std::string tool = os::environment("CLDIAG_SPIRV_DIS").value_or("spirv-dis");
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/module.spv";
  write_work_file(file, with_less_debug_information(module));
  std::string output;
  const std::optional<os::Exit> exit = os::run_tool(
      {tool, "--raw-id", "--no-indent", "--no-header", "--no-color", file}, most_seconds, [&](std::string_view more) {
        output += more;
        return !os::interrupted();
      });
  if (exit && exit->status == 0) return output;
  if (!os::tool_output({tool, "--version"}, most_seconds)) throw Unsupported(SkipReason::Kind::no_spirv_tools);
  throw Unsupported(SkipReason::Kind::unreadable_module, clipped(trim(between(output + "\n", "error: ", "\n")), 200));
}

}  // namespace

std::deque<Instruction> disassemble(const std::string& module, std::size_t number) {
  std::deque<Instruction> instructions;
  std::istringstream stream(run_disassembler(module));
  for (Lines words; stream >> std::ws && !stream.eof();) {
    const bool is_id = stream.peek() == '%';
    stream >> std::quoted(words.emplace_back());
    if (is_id) words.back() += text(".{}", number);
    if (stream.peek() == ' ') continue;
    const std::ptrdiff_t op = words.size() > 2 && words[1] == "=" && words[0].starts_with('%') ? 2 : 0;
    if (words[op].starts_with("Op"))
      instructions.push_back({words[op].substr(2), op > 0 ? words[0] : "", {words.begin() + op + 1, words.end()}});
    words.clear();
  }
  return instructions;
}

}  // namespace cldiag::instrument::spirv
