#include "instrument/emit/prologue.hpp"

#include "instrument/emit/locals.hpp"

namespace cldiag::instrument {
namespace {

using protocol::HiddenArgument;

std::string group_prologue(const Plan& plan, const Function& kernel) {
  const bool votes = !plan.insertions.predication.functions.empty();
  const bool local_pool = plan.has_local_shadows() && plan.pool_is_local;
  std::string code = text("__cld_start_group(__cld, __cld_groups, {}); ", plan.needs_scratch() ? "__cld_scratch" : "0");
  if (votes)
    code += "__local uint __cld_votes[12]; __cld->group.votes = __cld_votes; __cld_clear(__cld, __cld_votes, 12); ";
  if (local_pool)
    code += "__cld->group.pool = __cld_pool; __cld_clear(__cld, (__local uint*)__cld_pool, 2 * __cld_groups.x); ";
  if (plan.has_local_shadows() && !local_pool)
    code += "__cld->group.pool = __cld_scratch + __cld_groups.y + __cld->group.number * __cld_groups.x; ";
  if (votes || local_pool) code += "barrier(CLK_LOCAL_MEM_FENCE); ";
  for (std::size_t slot = 0; slot < plan.shadowed.size(); ++slot)
    code += text("__cld->shadows[{0}] = 0; __cld->global_bits[{0}] = 0; ", slot);
  for (const HiddenArgument& hidden : plan.hidden_arguments(kernel)) {
    if (hidden.kind == HiddenArgument::Kind::bits)
      code += text("__cld->global_bits[{0}] = __cld_bits{0}; ", hidden.index);
    if (hidden.kind != HiddenArgument::Kind::shadow) continue;
    const bool in_slice = !local_pool && plan.shadowed[hidden.index].space == AddressSpace::local;
    code += text("{0}__cld->shadows[{1}] = __cld_shadow{1}; ",
                 in_slice ? "if (__cld->group.number < __cld_groups.z) " : "", hidden.index);
  }
  return code;
}

}  // namespace

std::string kernel_prologue(const Plan& plan, const Function& kernel) {
  std::string code = plan.target.in_parts ? "if (!__cld_takes_part(__cld_part)) return; " : "";
  code +=
      "__cld_context __cld_own; __CLD_CONTEXT const __cld = &__cld_own; const ulong __cld_calls = 0; "
      "__cld_start(__cld, __cld_record, __cld_launch); ";
  if (plan.scope.has_foreign_pointers) code += "__cld->blocks = __cld_blocks; ";
  if (!plan.insertions.traces.empty()) code += "__cld_trace __cld_own_trace; __cld->trace = &__cld_own_trace; ";
  if (plan.insertions.agreements > 0) code += "__local ulong __cld_agreed; __cld->agreed = &__cld_agreed; ";
  if (const Layout cell = plan.cell(AddressSpace::local); cell.size > 0)
    code += text(
        "__local uchar __cld_local_cells[{}] __attribute__((aligned({}))); __cld->local_cells = __cld_local_cells; ",
        2 * cell.size, cell.alignment);
  if (const Layout cell = plan.cell(AddressSpace::private_); cell.size > 0)
    code +=
        text("uchar __cld_private_cell[{}] __attribute__((aligned({}))); __cld->private_cell = __cld_private_cell; ",
             cell.size, cell.alignment);
  return plan.has_groups() ? code + group_prologue(plan, kernel) : code;
}

std::uint64_t context_bytes(const Plan& plan) {
  constexpr std::uint64_t fixed_part = 192;
  constexpr std::uint64_t for_each_shadow = 40;
  constexpr std::uint64_t pending_copies = 4 * (origin_bytes + 40);
  const Insertions& insertions = plan.insertions;
  const std::uint64_t trace = insertions.traces.empty() ? 0 : 232 + 4 * insertions.tag_count;
  const std::uint64_t events = insertions.exits.empty() ? 0 : 144 + 8 * insertions.agreements;
  return fixed_part + trace + events + origin_bytes * (1 + plan.escape_slots()) +
         for_each_shadow * plan.shadowed.size() +
         (plan.insertions.switches.contains("__CLD_COPIES") ? pending_copies : 0) +
         plan.cell(AddressSpace::private_).size;
}

}  // namespace cldiag::instrument
