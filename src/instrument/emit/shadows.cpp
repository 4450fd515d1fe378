// The part of FunctionWriter that sets up a kernel's context, and gives origins their shadow memory.
#include "instrument/emit/function_writer.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {

using Kind = Node::Kind;
using protocol::HiddenArgument;

std::string FunctionWriter::private_bits(const Variable& variable) {
  std::string& bits = private_bits_[&variable];
  if (bits.empty()) {
    bits = text("__cld_t{}", temporaries_++);
    declarations_ += text("uint {}[{}] = {{0}}; ", bits, (variable.type->layout().size + 31) / 32);
  }
  return bits;
}

std::string FunctionWriter::with_shadow(const std::string& origin, std::size_t object) {
  const auto use = plan_.insertions.shadows.find(object);
  if (use == plan_.insertions.shadows.end()) return origin;
  if (const std::optional<std::size_t> slot = plan_.shadow_slot(object))
    return text("__cld_attach({}, __cld, {})", origin, *slot);
  return text("__cld_attach_private({}, {}, {})", origin, private_bits(*plan_.scope.objects[object].variable),
              CLD_HAS_BITS | (use->second.leaves_padding ? CLD_HAS_PADDING : 0));
}

FunctionWriter::Text FunctionWriter::with_private_shadows(const Node& node) {
  // A compiler may drop all code on a path that uses an undefined scalar, and the check with it.
  if (node.is(Kind::declaration) && plan_.has_private_bits(*node.variable) && node.variable->type->is_arithmetic()) {
    const char next = text_.at(text_.find_first_not_of(" \t\r\n", node.span.end));
    if (next == ',' || next == ';') return text("{} = 0", source(node));
  }
  if (!node.is(Kind::declarations) || !node.parent->is(Kind::block)) return std::nullopt;
  std::string code;
  for (const Node& declaration : node.children) {
    if (!plan_.has_private_bits(*declaration.variable)) continue;
    code += text("for (uint __cld_i = 0; __cld_i < sizeof {0} / 4; ++__cld_i) {0}[__cld_i] = 0; ",
                 private_bits(*declaration.variable));
  }
  return code.empty() ? std::nullopt : Text(code + rewrite_plainly(node).value_or(std::string(source(node))));
}

std::string FunctionWriter::group_prologue() {
  const bool votes = !plan_.insertions.predication.functions.empty();
  const bool local_pool = plan_.has_local_shadows() && plan_.pool_is_local;
  std::string code =
      text("__cld_start_group(__cld, __cld_groups, {}); ", plan_.needs_scratch() ? "__cld_scratch" : "0");
  if (votes)
    code += "__local uint __cld_votes[12]; __cld->group.votes = __cld_votes; __cld_clear(__cld, __cld_votes, 12); ";
  if (local_pool)
    code += "__cld->group.pool = __cld_pool; __cld_clear(__cld, (__local uint*)__cld_pool, 2 * __cld_groups.x); ";
  if (plan_.has_local_shadows() && !local_pool)
    code += "__cld->group.pool = __cld_scratch + __cld_groups.y + __cld->group.number * __cld_groups.x; ";
  if (votes || local_pool) code += "barrier(CLK_LOCAL_MEM_FENCE); ";
  for (std::size_t slot = 0; slot < plan_.shadowed.size(); ++slot)
    code += text("__cld->shadows[{0}] = 0; __cld->global_bits[{0}] = 0; ", slot);
  for (const HiddenArgument& hidden : plan_.hidden_arguments(function_)) {
    if (hidden.kind == HiddenArgument::Kind::bits)
      code += text("__cld->global_bits[{0}] = __cld_bits{0}; ", hidden.index);
    if (hidden.kind != HiddenArgument::Kind::shadow) continue;
    const bool in_slice = !local_pool && plan_.shadowed[hidden.index].space == AddressSpace::local;
    code += text("{0}__cld->shadows[{1}] = __cld_shadow{1}; ",
                 in_slice ? "if (__cld->group.number < __cld_groups.z) " : "", hidden.index);
  }
  return code;
}

std::string FunctionWriter::kernel_prologue() {
  std::string code = plan_.target.in_parts ? "if (!__cld_takes_part(__cld_part)) return; " : "";
  code +=
      "__cld_context __cld_own; __CLD_CONTEXT const __cld = &__cld_own; const ulong __cld_calls = 0; "
      "__cld_start(__cld, __cld_record, __cld_launch); ";
  if (const Layout cell = plan_.cell(AddressSpace::local); cell.size > 0)
    code += text(
        "__local uchar __cld_local_cells[{}] __attribute__((aligned({}))); __cld->local_cells = __cld_local_cells; ",
        2 * cell.size, cell.alignment);
  if (const Layout cell = plan_.cell(AddressSpace::private_); cell.size > 0)
    code +=
        text("uchar __cld_private_cell[{}] __attribute__((aligned({}))); __cld->private_cell = __cld_private_cell; ",
             cell.size, cell.alignment);
  return plan_.has_groups() ? code + group_prologue() : code;
}

}  // namespace cldiag::instrument
