// Checks that each access lies inside the object that its pointer derives from, and is aligned for its type.
//
//   out[i] = v;    becomes    *(inside(&out[i]) ? &out[i] : scratch) = v;
#include <algorithm>

#include "instrument/checks/checks.hpp"

namespace cldiag::instrument {
namespace {

/// Without a cast between pointer types, every access is aligned if the kernel's arguments are.
bool may_misalign(const Subject& subject) {
  const auto misaligns = [](const Node& node) {
    if (node.is<Member>() && node.field() != nullptr && node.field()->packed) return true;
    if (!node.is_pointer() || !(node.is<Conversion, OtherOperation, Fallback>())) return false;
    return !node[0].is_pointer() || node.type->element->least_alignment() > node[0].type->element->least_alignment();
  };
  const auto has_cast = [&](const Function* function) { return function->body.any(misaligns); };
  const auto in_host_memory = [](const Argument& argument) { return argument.address % 128 != 0; };
  const std::vector<const Function*>& functions = subject.scope.functions;
  return std::any_of(functions.begin(), functions.end(), has_cast) ||
         (subject.launch != nullptr &&
          std::any_of(subject.launch->arguments.begin(), subject.launch->arguments.end(), in_host_memory));
}

/// It names a variable, or a member of one, with no index on the way.
bool is_by_name(const Access& access) {
  const auto indexes = [](const Node& node) { return node.is<Subscript, Dereference>() || node.through_pointer(); };
  return access.form == Access::Form::lvalue && !access.target->any(indexes);
}

/// A pointer whose origin was lost is held to the object that its address lies in. Variables can lie side by
/// side, so that may be the wrong one.
bool may_reach_neighbour(const Scope& scope, const Access& access) {
  if (!scope.targets_of(access).unknown) return false;
  const std::set<std::size_t> objects = scope.may_touch(access);
  const auto several_in = [&](AddressSpace space) {
    return std::ranges::count_if(objects, [&](std::size_t one) {
             const Object& object = scope.objects[one];
             return object.space == space && (!object.is_argument || space == AddressSpace::local);
           }) > 1;
  };
  return std::ranges::any_of(
      std::array{AddressSpace::local, AddressSpace::private_, AddressSpace::constant, AddressSpace::global},
      several_in);
}

}  // namespace

void check_bounds(const Subject& subject, Insertions& insertions) {
  const bool misaligns = may_misalign(subject);
  for (const Access* access : subject.scope.accesses) {
    const AccessProof& proof = subject.proofs.of(*access);
    const bool over_aligned = access->alignment > access->type->layout().alignment;
    const bool aligned = proof.aligned || (!misaligns && !over_aligned);
    if (is_by_name(*access) || access->form == Access::Form::pixel) continue;
    if (!proof.in_bounds && may_reach_neighbour(subject.scope, *access))
      insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::stored_pointers});
    if (!proof.in_bounds || !aligned) {
      const auto alignment = static_cast<std::int64_t>(aligned ? 1 : access->alignment);
      insertions.accesses[access].guards.push_back({"__cld_in_bounds",
                                                    {Operand::context, Operand::site, Operand::origin, Operand::address,
                                                     Operand::bytes, Operand::stride, alignment}});
    }
    if (!proof.inside_members && !access->member_subscripts.empty()) {
      insertions.accesses[access].member_checks.push_back(
          {"__cld_in_member",
           {Operand::context, Operand::site, Operand::member_offset, Operand::member_size, Operand::member_stride}});
    }
  }
  insertions.files.insert("bounds.cl");
}

}  // namespace cldiag::instrument
