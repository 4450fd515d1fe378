#include "replay/reduce/spirv_reduce.hpp"

#include <set>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/spirv.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "cldiag/replay/reduce.hpp"
#include "replay/reduce/candidates.hpp"

namespace cldiag::replay {
namespace {

constexpr double tool_seconds = 60;
constexpr std::size_t largest_module = std::size_t{1} << 30;

/// SPIRV-Tools refuses the debug information of the common compilers. And an exported function counts as used.
std::string with_only(const std::string& kernel, const std::string& module, bool keeps_exports) {
  constexpr std::uint32_t linkage = 41;
  constexpr std::size_t before_name = 12;
  constexpr std::string_view exported("\0\0\0\0", 4);
  const std::vector<SpirvInstruction> all = spirv_instructions(module);
  std::set<std::uint32_t> dropped;
  std::string kept = module.substr(0, all.empty() ? npos : all.front().offset);
  for (const auto& [offset, bytes, opcode, operands] : all) {
    const std::string_view whole = std::string_view(module).substr(offset, bytes);
    const bool is_debug_set = opcode == op_import_set && contains(whole, "DebugInfo");
    const bool is_other_kernel =
        opcode == op_entry_point && !whole.substr(std::min(before_name, bytes)).starts_with(kernel + '\0');
    if (is_debug_set || is_other_kernel) dropped.insert(operands[is_debug_set ? 0 : 1]);
    const bool goes =
        is_debug_set || is_other_kernel || (opcode == op_extended && dropped.contains(operands[2])) ||
        ((opcode == op_execution_mode || opcode == op_execution_mode_id) && dropped.contains(operands[0])) ||
        (!keeps_exports && opcode == op_decorate && operands[1] == linkage && whole.ends_with(exported));
    if (!goes) kept += whole;
  }
  return kept;
}

std::ptrdiff_t undefined_values(const std::string& module) {
  return std::ranges::count(spirv_instructions(module), op_undefined, &SpirvInstruction::opcode);
}

void prune_one(const Capture& current, std::size_t index, const Attempt& attempt) {
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/module.spv";
  const std::string& before = current.program.modules[index].source;
  os::write_in_place(file, with_only(current.kernel, before, current.program.modules.size() > 1));
  // It validates the module too, so no driver gets one that these cuts have broken.
  if (!os::tool_output({"spirv-opt", "--eliminate-dead-functions", file, "-o", file}, tool_seconds)) return;
  Capture candidate = current;
  std::string& after = candidate.program.modules[index].source;
  after = os::read_file(file, largest_module).value_or(before);
  if (after.size() < before.size()) attempt(std::move(candidate));
}

}  // namespace

bool has_spirv_reduce() { return os::tool_output({"spirv-reduce", "--version"}, tool_seconds).has_value(); }

std::string whole_module(const CapturedProgram& program) {
  std::string all;
  for (const CapturedUnit& module : program.modules) all += module.source;
  return all;
}

std::size_t instruction_count(const CapturedProgram& program) {
  std::size_t count = 0;
  for (const CapturedUnit& module : program.modules) count += spirv_instructions(module.source).size();
  return count;
}

void prune_module(const Capture& current, const Attempt& attempt) {
  if (!is_spirv(current.program) || current.kernel.empty()) return;
  for (std::size_t i = current.program.modules.size(); i-- > 0 && current.program.modules.size() > 1;) {
    Capture candidate = current;
    candidate.program.modules.erase(candidate.program.modules.begin() + static_cast<std::ptrdiff_t>(i));
    attempt(std::move(candidate));
  }
  for (std::size_t i = 0; i < current.program.modules.size(); ++i) prune_one(current, i, attempt);
}

int module_candidate_main(const std::string& work, const std::string& file) {
  Capture candidate = start_of_candidates(work);
  std::string& module = candidate.program.modules.at(0).source;
  const std::string start = std::exchange(module, os::read_file(file, largest_module).value_or(""));
  os::remove_tree(file);
  // With an undefined value in place of an operand, any failure would be the module's own fault.
  return undefined_values(module) <= undefined_values(start) && test_candidate(work, std::move(candidate)) ? 0 : 1;
}

bool run_spirv_reduce(const Goal& goal, const Capture& start, double deadline,
                      const std::function<void(Capture)>& take) {
  Candidates candidates(goal, start);
  const std::string& work = candidates.folder();
  os::write_in_place(work + "/start.spv", start.program.modules.front().source);
  // It joins the words of its test, and the candidate's name, into a command of the shell.
  return candidates.follow("spirv-reduce",
                           {"sh", "-c", R"(cd "$0" && exec "$@")", work, "spirv-reduce", "start.spv", "-o", "end.spv",
                            "--step-limit=1000000", "--", shell_word(os::executable_path()),
                            std::string(candidate_argument), shell_word(work)},
                           deadline, take);
}

std::string disassembly_of(const CapturedProgram& program) {
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/module.spv";
  const std::string tool = os::environment("CLDIAG_SPIRV_DIS").value_or("spirv-dis");
  Lines texts;
  for (const CapturedUnit& module : program.modules) {
    os::write_in_place(file, module.source);
    texts.push_back(
        os::tool_output({tool, "--no-header", "--no-indent", "--no-color", file}, tool_seconds).value_or(""));
  }
  return join(texts, "\n");
}

}  // namespace cldiag::replay
