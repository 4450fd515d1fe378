#include "instrument/analysis/hazards.hpp"

#include <algorithm>

namespace cldiag::instrument {
namespace {

using protocol::Hazard;
using Is = Builtin::Kind;

bool gives_reals(const Node& node) { return holds_reals(node.type); }

class HazardFinder {
 public:
  std::multimap<Hazard, const Node*> found;

  void visit(const Node& node) {
    node_ = &node;
    if (node.op() != Operator::none) note_operator(node);
    if (node.is<Conversion, OtherOperation>() && !node.children.empty()) note_conversion(node, node[0]);
    if (node.is<BuiltinCall>()) note_call(node, node.builtin());
    if (node.is<Declaration>()) note_variable(*node.as<Declaration>().variable);
    if (node.is<Load>() || (node.modifies() && node.op() != Operator::none))
      note(Hazard::shared_flag, node[0].type->is_volatile && node[0].type->space != AddressSpace::private_);
    const bool tests_real =
        (node.is_branch() && gives_reals(node[0])) || (node.is<Loop>() && gives_reals(node[Loop::condition]));
    note(Hazard::fast_math, tests_real || (found.contains(Hazard::rounding) && !found.contains(Hazard::fast_math)));
  }

  void note_head(const Function& function) {
    node_ = &function.body;
    const Type& result = *function.result;
    const AddressSpace space = result.is(Type::Kind::pointer) ? result.element->space : AddressSpace::global;
    note(Hazard::returned_pointer,
         space == AddressSpace::private_ || space == AddressSpace::generic || space == AddressSpace::none);
    for (std::size_t i = 0; i < function.parameter_count; ++i)
      note(Hazard::promise, !function.is_kernel && function.variables[i].type->is_restrict);
  }

 private:
  void note(Hazard hazard, bool applies) {
    if (applies) found.emplace(hazard, node_);
  }

  void note_operator(const Node& node) {
    using enum Operator;
    const Operator op = node.op();
    if (op == comma || (!node.modifies() && is_folded(node))) return;
    const Type* type = node.is<Assignment>() ? node.as<Assignment>().computes_in : node.type;
    const bool grows = op == add || op == subtract || op == multiply;
    const bool has_pointer = std::ranges::any_of(node.children, &Node::is_pointer);
    note(Hazard::signed_overflow, (grows || op == negate) && !has_pointer && type->is(Type::Kind::integer) &&
                                      type->is_signed && type->layout().size >= 4);
    note(Hazard::division,
         (op == divide || op == remainder) && holds_integers(type) && may_be_zero_or_minus_one(node[1]));
    note(Hazard::rounding, (grows || op == divide) && holds_reals(type));
    note(Hazard::contraction, op == multiply && holds_reals(type));
    note(Hazard::conversion, node.is<Assignment>() && holds_reals(type) && holds_integers(node.type));
    note(Hazard::address, op == subtract && has_pointer && !node.is_pointer());
    note(Hazard::fast_math,
         (is_comparison(op) || is_logical(op) || op == logical_not) && std::ranges::any_of(node.children, gives_reals));
  }

  void note_conversion(const Node& node, const Node& from) {
    const bool by_value = node.is<Conversion>();
    note(Hazard::conversion, by_value && gives_reals(from) && holds_integers(node.type) && !is_folded(from));
    note(Hazard::fast_math, by_value && gives_reals(from) && node.has(Type::Kind::boolean));
    note(Hazard::address, from.is_pointer() && holds_integers(node.type));
    const bool for_builtin = node.is_implicit_conversion() && node.parent->is<BuiltinCall>();
    note(Hazard::pointer_cast,
         node.is_pointer() && !for_builtin && !(from.is_pointer() && is_alike(*from.type, *node.type)));
    note(Hazard::pointer_cast,
         !by_value && from.type->three_vector() != nullptr && node.type->three_vector() == nullptr);
    const auto has_three_lanes = [](const Node& value) {
      return (value.is_pointer() ? value.type->element : value.type)->three_vector() != nullptr;
    };
    note(Hazard::fourth_lane, (!by_value || (from.is_pointer() && node.is_pointer())) && !for_builtin &&
                                  has_three_lanes(from) != has_three_lanes(node));
  }

  void note_call(const Node& call, const Builtin& builtin) {
    const bool takes_reals = std::ranges::any_of(call.children, gives_reals);
    note(Hazard::atomic_order, builtin.is(Is::atomic_store, Is::atomic_exchange, Is::compare_exchange) ||
                                   (builtin.is_atomic() && !is_discarded(call)));
    note(Hazard::native_function, builtin.is_inexact);
    note(Hazard::group_copy, builtin.is(Is::async_copy));
    note(Hazard::sub_group, builtin.uses_sub_group);
    note(Hazard::group_size, depends_on_groups(call));
    note(Hazard::image_filter, builtin.is(Is::image_read) && gives_reals(call));
    note(Hazard::multiply24, builtin.is(Is::multiply24, Is::multiply_add24));
    note(Hazard::conversion, builtin.converts_unsaturated && takes_reals && holds_integers(call.type));
    note(Hazard::rounding, (takes_reals || gives_reals(call)) && !builtin.only_moves_data);
    note(Hazard::promise, builtin.is_promise);
  }

  void note_variable(const Variable& variable) {
    const Type* type = variable.type;
    while (type->is(Type::Kind::array)) type = type->element;
    note(Hazard::unset_part, !variable.has_initialiser && variable.type->space == AddressSpace::private_ &&
                                 (type->is(Type::Kind::record) || type->three_vector() != nullptr));
    note(Hazard::promise, variable.type->is_restrict);
  }

  const Node* node_ = nullptr;
};

}  // namespace

bool holds_reals(const Type* type) { return type != nullptr && type->scalar().is(Type::Kind::floating); }
bool holds_integers(const Type* type) { return type != nullptr && type->scalar().is(Type::Kind::integer); }

const Type* computed_type(const Node& node) {
  return node.is<Assignment>() && node.op() != Operator::none ? node.as<Assignment>().computes_in : node.type;
}

bool is_folded(const Node& value) {
  if (value.is<Load>()) {
    const Variable* variable = value[0].variable();
    if (variable == nullptr || !variable->has_initialiser || variable->type->is_volatile) return false;
    if (variable->type->space == AddressSpace::constant) return true;
    const Node* declaration = variable->declaration;
    const auto names_it = [&](const Node& node) { return node.variable() == variable; };
    return variable->type->is_const && declaration != nullptr && !declaration->children.empty() &&
           !declaration->any(names_it) && is_folded((*declaration)[0]);
  }
  return !value.has_effects && !value.is<BuiltinCall>() && std::ranges::all_of(value.children, is_folded);
}

bool may_be_zero_or_minus_one(const Node& divisor) {
  const auto is_doubtful = [](const Node& node) {
    if (node.is<Load>() && node[0].variable()->declaration != nullptr &&
        !node[0].variable()->declaration->children.empty())
      return may_be_zero_or_minus_one((*node[0].variable()->declaration)[0]);
    return node.op() == Operator::negate ? node[0].literal().value_or(1) == 1
                                         : node.is<Constant>() && node.literal() == 0;
  };
  return !is_folded(divisor) || divisor.any(is_doubtful);
}

bool runs_on_device(const Node& node) {
  if (node.is<Declaration>())
    return node.as<Declaration>().variable->type->space != AddressSpace::constant &&
           node.as<Declaration>().variable->type->space != AddressSpace::global;
  return node.is_statement() || node.names_place() || (!node.in_macro && !is_folded(node));
}

bool is_named(const Node& lvalue) {
  return root_of(lvalue).is<Reference>() &&
         !lvalue.any([](const Node& node) { return node.is<Subscript, Dereference>() || node.through_pointer(); });
}

bool can_read_target(const Function& function, const Node& update) {
  if (is_named(update[0])) return true;
  const auto access = std::ranges::find(function.accesses, &update, &Access::operation);
  if (access == function.accesses.end()) return false;
  const Node& target = *access->target;
  const auto is_lane = [&](int lane) { return static_cast<std::uint64_t>(lane) < access->type->length; };
  return !access->packed && !access->in_union && !access->type->realigned && !target.is<Lanes>() &&
         !update[0].any([](const Node& node) { return node.is<Subscript>() && node[0].has(Type::Kind::vector); }) &&
         std::ranges::all_of(access->lanes, is_lane);
}

std::multimap<Hazard, const Node*> hazards_in(const Function& function) {
  HazardFinder finder;
  finder.note_head(function);
  function.body.walk([&](const Node& node) { finder.visit(node); });
  return std::move(finder.found);
}

}  // namespace cldiag::instrument
