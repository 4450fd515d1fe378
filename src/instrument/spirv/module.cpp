#include "instrument/spirv/module.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// These add only instructions, which are judged where a kernel has them, or hints.
bool is_known_extension(const std::string& name) {
  return is_among(name, {"SPV_KHR_non_semantic_info",
                         "SPV_KHR_expect_assume",
                         "SPV_KHR_no_integer_wrap_decoration",
                         "SPV_KHR_linkonce_odr",
                         "SPV_KHR_uniform_group_instructions",
                         "SPV_KHR_bit_instructions",
                         "SPV_KHR_subgroup_rotate",
                         "SPV_KHR_integer_dot_product",
                         "SPV_KHR_shader_clock",
                         "SPV_EXT_optnone",
                         "SPV_EXT_shader_atomic_float_add",
                         "SPV_EXT_shader_atomic_float_min_max",
                         "SPV_EXT_shader_atomic_float16_add",
                         "SPV_EXT_arithmetic_fence",
                         "SPV_INTEL_arithmetic_fence",
                         "SPV_INTEL_optnone",
                         "SPV_INTEL_memory_access_aliasing",
                         "SPV_INTEL_subgroups",
                         "SPV_INTEL_fp_fast_math_mode",
                         "SPV_INTEL_unstructured_loop_controls",
                         "SPV_INTEL_fpga_loop_controls",
                         "SPV_INTEL_kernel_attributes",
                         "SPV_INTEL_cache_controls",
                         "SPV_INTEL_fp_max_error",
                         "SPV_INTEL_long_composites",
                         "SPV_INTEL_bfloat16_conversion",
                         "SPV_INTEL_arbitrary_precision_integers",
                         "SPV_INTEL_usm_storage_classes",
                         "SPV_INTEL_inline_assembly",
                         "SPV_INTEL_function_pointers",
                         "SPV_INTEL_split_barrier",
                         "SPV_INTEL_variable_length_array",
                         "SPV_INTEL_runtime_aligned",
                         "SPV_INTEL_global_variable_decorations",
                         "SPV_INTEL_global_variable_host_access",
                         "SPV_INTEL_debug_module"});
}

}  // namespace

Module::Module(const Lines& modules) {
  for (const std::string& bytes : modules) {
    for (const Instruction& instruction : modules_.emplace_back(disassemble(bytes, modules_.size()))) add(instruction);
  }
}

void Module::decorate(const std::string& id, Lines words) {
  if (words.at(0) == "FuncParamAttr") words.erase(words.begin());
  if (words.at(0) == "LinkageAttributes" && words.at(2) != "Import") exports_.emplace(words[1], id);
  decorations_[id][words[0]] = {words.begin() + 1, words.end()};
}

void Module::add(const Instruction& instruction) {
  const auto& [op, id, words] = instruction;
  if (!id.empty()) definitions_[id] = &instruction;
  if (op == "Function") {
    open_function_ = &functions_[id];
    // Clang marks every function so at -O0. Only newer modules also say that it was not optimised.
    open_function_->is_optimised = !contains(words.at(1), "DontInline");
  } else if (op == "FunctionEnd") {
    open_function_ = nullptr;
  } else if (open_function_ != nullptr) {
    (op == "FunctionParameter" ? open_function_->parameters : open_function_->body).push_back(&instruction);
    if (op == "Label") open_label_ = id;
    if (op == "Phi") open_function_->phis[open_label_].push_back(&instruction);
  } else if (op == "Decorate" || op == "DecorateId") {
    decorate(words.at(0), {words.begin() + 1, words.end()});
  } else if (op == "GroupDecorate") {
    for (std::size_t i = 1; i < words.size(); ++i) decorations_[words[i]].merge(std::map(decorations_[words[0]]));
  } else if (op == "ExecutionMode" || op == "ExecutionModeId") {
    const bool is_known = is_among(words.at(1), {"LocalSize", "LocalSizeHint", "VecTypeHint", "ContractionOff",
                                                 "SubgroupSize", "MaxWorkgroupSizeINTEL"});
    decorations_[words[0]][is_known ? words[1] : "unknown mode"] = {words.begin() + (is_known ? 2 : 1), words.end()};
  } else if (op == "Name") {
    names_[words.at(0)] = words.at(1);
  } else if (op == "EntryPoint") {
    kernels_[words.at(2)] = words[1];
  } else if (op == "Source") {
    is_from_opencl_c = is_from_opencl_c || words.at(0) == "OpenCL_C";
  } else if (op == "Extension" && !is_known_extension(words.at(0))) {
    refuse("the extension " + words[0]);
  } else if (op == "MemoryModel" && words.at(0) != "Physical64") {
    refuse("the addressing model " + words[0]);
  } else if (op.ends_with("ContinuedINTEL")) {
    refuse("the instruction Op" + op);
  }
}

const Lines* Module::decoration(const std::string& id, const std::string& name) const {
  const auto all = decorations_.find(id);
  return all == decorations_.end() || !all->second.contains(name) ? nullptr : &all->second.at(name);
}

const std::string& Module::resolved(const std::string& id) const {
  const Lines* linkage = decoration(id, "LinkageAttributes");
  return linkage != nullptr && linkage->at(1) == "Import" && exports_.contains(linkage->at(0))
             ? exports_.at(linkage->at(0))
             : id;
}

std::string Module::name_of(const std::string& id) const {
  const Lines* linkage = decoration(id, "LinkageAttributes");
  return names_.contains(id) ? names_.at(id) : linkage != nullptr ? linkage->at(0) : "";
}

const std::string& Module::kernel(const std::string& name) const {
  if (!kernels_.contains(name)) refuse("no entry point of that name");
  if (const Lines* mode = decoration(kernels_.at(name), "unknown mode")) refuse("the execution mode " + mode->at(0));
  return kernels_.at(name);
}

const Module::Function& Module::function(const std::string& id) const {
  const Function& found = functions_.at(resolved(id));
  if (found.body.empty()) refuse(text("a call of the driver's own function {}", name_of(id)));
  return found;
}

}  // namespace cldiag::instrument::spirv
