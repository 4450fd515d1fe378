#include "instrument/lockstep/conditions.hpp"

#include <algorithm>

#include "instrument/analysis/dependence.hpp"

namespace cldiag::instrument::lockstep {
namespace {

/// Whether the access is the only one of its node, and has a fixed size.
bool is_single(const Access& access) {
  const Node& operation = *access.operation;
  const bool has_two = operation.calls(Builtin::Kind::compare_exchange) && operation[1].is_pointer();
  return access.form == Access::Form::lvalue || (access.form == Access::Form::pointer && !has_two);
}

}  // namespace

bool can_run(const Scope& scope) {
  return scope.kernels.size() == 1 && !scope.calls_unknown_function() &&
         std::ranges::none_of(scope.functions, &Function::has_jumps);
}

bool has_equal_groups(const Launch* launch) {
  if (launch == nullptr || launch->local_size.empty() || launch->group_size() - 1 >= most_items) return false;
  return std::ranges::equal(launch->global_size, launch->local_size,
                            [](std::uint64_t global, std::uint64_t local) { return global % local == 0; });
}

bool has_orderly_barriers(const Scope& scope, const Proofs& proofs) {
  const Dependence varying(scope, proofs, differences_in_group(scope), false);
  std::set<const Function*> waiting;
  const auto waits = [&](const Node& node) {
    return node.calls(Builtin::Kind::barrier) || (node.is<Call>() && waiting.contains(node.as<Call>().callee));
  };
  const auto may_touch_local = [](const Node& node) {
    return node.is<Call>() ||
           (node.type != nullptr && node.type->space != AddressSpace::none &&
            node.type->space != AddressSpace::private_ && node.type->space != AddressSpace::global) ||
           (node.is<BuiltinCall>() && std::ranges::any_of(node.children, &Node::is_pointer));
  };
  const auto is_disorderly = [&](const Node& node) {
    if (!waits(node)) return false;
    for (const Node* part = &node; !part->parent->is_statement(); part = part->parent) {
      const Node& whole = *part->parent;
      const bool stores_later = whole.is<Assignment>() && whole.op() == Operator::none && whole[0].is<Reference>();
      for (const Node& other : whole.children) {
        if (&other != part && !stores_later && other.any(may_touch_local)) return true;
      }
    }
    return varying.of_control(node);
  };
  for (const Function* function : scope.functions) {
    if (function->body.any(is_disorderly)) return false;
    if (function->body.any(waits)) waiting.insert(function);
  }
  return true;
}

Sizes followable(const Scope& scope, const Launch* launch, AddressSpace space) {
  constexpr std::uint64_t most_bytes = 256 << 10;
  Sizes sizes;
  for (std::size_t i = 0; i < scope.objects.size(); ++i) {
    const Object& object = scope.objects[i];
    if (object.space != space || object.variable == nullptr) continue;
    if (object.variable->is_parameter != object.is_argument) continue;
    const Layout layout = object.is_argument ? Layout{launch->arguments.at(object.variable->slot).bytes, 1, true}
                                             : object.variable->type->layout();
    if (layout.exact && layout.size > 0 && (layout.size <= most_bytes || is_buffer(object))) sizes[i] = layout.size;
  }
  for (const Access* access : scope.accesses) {
    for (const std::size_t object : is_single(*access) ? std::set<std::size_t>() : scope.may_touch(*access))
      sizes.erase(object);
  }
  return sizes;
}

std::vector<const Access*> accesses_within(const Scope& scope, const Sizes& objects) {
  std::vector<const Access*> found;
  for (const Access* access : scope.accesses) {
    const Targets targets = scope.targets_of(*access);
    if (!targets.unknown && !targets.objects.empty() &&
        std::ranges::all_of(targets.objects, [&](std::size_t one) { return objects.contains(one); }))
      found.push_back(access);
  }
  return found;
}

void take_in_bounds_and_operations(const Scope& scope, const Launch* launch, const Sizes& objects, const Doubts& doubts,
                                   Proofs& proofs) {
  for (const Access* access : accesses_within(scope, objects)) {
    if (!doubts.outside.contains(access)) proofs.accesses.at(access).in_bounds = true;
  }
  for (int i = 0; launch != nullptr && i < std::ssize(launch->arguments); ++i) {
    if ((doubts.arguments & bit_of_argument(i)) != 0) proofs.deciding_arguments.insert(i);
  }
  // An operation alone is not worth a form for each value of a scalar.
  std::erase_if(proofs.doubtful_operations, [&](const Node* operation) {
    const auto found = doubts.scalars_of_operations.find(operation);
    return !doubts.operations.contains(operation) &&
           (found == doubts.scalars_of_operations.end() || (found->second & ~doubts.arguments) == 0);
  });
}

}  // namespace cldiag::instrument::lockstep
