#include "instrument/spirv/disassembly.hpp"

#include <iomanip>
#include <set>
#include <sstream>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/spirv.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {
namespace {

// An OpSourceExtension whose text begins with this stands for an instruction that spirv-dis cannot read.
constexpr std::string_view stand_in_mark = "cldiag:";

/// spirv-dis refuses a module whose debug information departs from Khronos' grammar, as that of DPC++ 2025 and of the
/// translator for LLVM 15 does. So it gets none of the types, and the newer sets under a name that it does not know.
/// Nor does it get the capabilities, which only announce what follows.
std::string without_needless_parts(const std::string& module) {
  const std::set<std::uint32_t> wanted{20, 21, 22, 23, 24, 25, 26, 28, 29, 35, 103, 104};
  std::set<std::uint32_t> debug_sets;
  const std::vector<SpirvInstruction> all = spirv_instructions(module);
  std::string kept = module.substr(0, all.empty() ? npos : all.front().offset);
  for (const auto& [offset, bytes, opcode, operands] : all) {
    const std::string_view instruction = std::string_view(module).substr(offset, bytes);
    if (opcode == op_import_set && contains(instruction, "DebugInfo")) {
      debug_sets.insert(operands[0]);
      kept += replaced(std::string(instruction), "Shader.DebugInfo", "Shader_DebugInfo");
    } else if (opcode != op_capability &&
               (opcode != op_extended || !debug_sets.contains(operands[2]) || wanted.contains(operands[3]))) {
      kept += instruction;
    }
  }
  return kept;
}

/// `words` is what the module's reader is to get in its place.
std::string stand_in(const std::string& words) {
  std::string literal = text("{}{}", stand_in_mark, words);
  literal.resize(literal.size() / 4 * 4 + 4);
  const auto first = static_cast<std::uint32_t>((literal.size() / 4 + 1) << 16 | op_source_extension);
  return std::string(reinterpret_cast<const char*>(&first), sizeof first) + literal;
}

/// A compiler may be newer than spirv-dis. So that this costs only the kernels that use something new, it replaces the
/// instruction that the error names, and those like it. Empty if the error concerns the whole module.
std::string with_stand_ins(const std::string& module, const std::string& error) {
  const std::vector<SpirvInstruction> all = spirv_instructions(module);
  const std::int64_t number = leading_integer(error).value_or(0);
  if (number < 1 || number > std::ssize(all)) return "";
  const SpirvInstruction& failed = all[static_cast<std::size_t>(number - 1)];
  const bool is_decoration = is_among(failed.opcode, std::array{op_decorate, op_decorate_id, op_decorate_string});
  const bool is_mode = is_among(failed.opcode, std::array{op_execution_mode, op_execution_mode_id});
  const bool is_code = std::ranges::find(all, op_function, &SpirvInstruction::opcode) - all.begin() < number &&
                       !is_among(failed.opcode, std::array{op_function, op_parameter, op_function_end, op_label});
  if (!is_decoration && !is_mode && !is_code) return "";
  // It may know a decoration but not this value of it, and then the others have to stay.
  const bool fails_by_value = is_decoration && !contains(error, "Invalid decoration operand");
  std::string kept = module.substr(0, all.front().offset);
  for (const auto& [offset, bytes, opcode, operands] : all) {
    const bool is_alike =
        opcode == failed.opcode &&
        (is_code ? contains(error, "Invalid opcode")
                 : operands[1] == failed.operands[1] && (!fails_by_value || operands[2] == failed.operands[2]));
    kept += offset != failed.offset && !is_alike ? module.substr(offset, bytes)
            : is_decoration                      ? stand_in(text("Decorate %{} Unknown", operands[0]))
            : is_mode                            ? stand_in(text("ExecutionMode %{} {}", operands[0], operands[1]))
                                                 : stand_in(text("Unknown {}", opcode));
  }
  return kept;
}

std::string run_disassembler(std::string module) {
  constexpr double most_seconds = 120;
  constexpr int most_runs = 32;
  const std::string tool = os::environment("CLDIAG_SPIRV_DIS").value_or("spirv-dis");
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/module.spv";
  std::string error;
  for (int run = 0; run < most_runs && !module.empty(); ++run, module = with_stand_ins(module, error)) {
    write_work_file(file, module);
    std::string output;
    const std::optional<os::Exit> exit = os::run_tool(
        {tool, "--raw-id", "--no-indent", "--no-header", "--no-color", file}, most_seconds, [&](std::string_view more) {
          output += more;
          return !os::interrupted();
        });
    if (exit && exit->status == 0) return output;
    error = trim(between(output + "\n", "error: ", "\n"));
  }
  if (!os::tool_output({tool, "--version"}, most_seconds)) throw Unsupported(SkipReason::Kind::no_spirv_tools);
  throw Unsupported(SkipReason::Kind::unreadable_module, clipped(error, 200));
}

Instruction meant_by(std::string_view stand_in, std::size_t module) {
  Lines all = words(stand_in.substr(stand_in_mark.size()));
  for (std::string& word : all) word += word.starts_with('%') ? text(".{}", module) : "";
  return {all.at(0), "", {all.begin() + 1, all.end()}};
}

}  // namespace

std::deque<Instruction> disassemble(const std::string& module, std::size_t number) {
  std::deque<Instruction> instructions;
  std::istringstream stream(run_disassembler(without_needless_parts(module)));
  for (Lines words; stream >> std::ws && !stream.eof();) {
    const bool is_id = stream.peek() == '%';
    stream >> std::quoted(words.emplace_back());
    if (is_id) words.back() += text(".{}", number);
    if (stream.peek() == ' ') continue;
    const std::ptrdiff_t op = words.size() > 2 && words[1] == "=" && words[0].starts_with('%') ? 2 : 0;
    if (words[0] == "OpSourceExtension" && words.back().starts_with(stand_in_mark)) {
      instructions.push_back(meant_by(words.back(), number));
    } else if (words[op].starts_with("Op")) {
      instructions.push_back({words[op].substr(2), op > 0 ? words[0] : "", {words.begin() + op + 1, words.end()}});
    }
    words.clear();
  }
  return instructions;
}

}  // namespace cldiag::instrument::spirv
