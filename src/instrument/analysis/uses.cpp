#include "instrument/analysis/uses.hpp"

#include <algorithm>
#include <utility>

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;
using Is = Builtin::Kind;

/// The variable or the literal that holds the lvalue. Null if a pointer leads to it.
const void* named_place(const Node& lvalue) {
  const Node& root = root_of(lvalue);
  if (&root != &lvalue && root.is_pointer()) return nullptr;
  return root.is(Kind::variable) ? static_cast<const void*>(root.variable) : &root;
}

}  // namespace

Uses::Uses(const Scope& scope) : scope_(scope) {
  for (const Access* access : scope.accesses) accesses_.emplace(access->operation, access);
  while (std::exchange(changed_, false)) {
    for (auto function = scope.functions.rbegin(); function != scope.functions.rend(); ++function) {
      function_ = *function;
      visit(function_->body, Use::none);
    }
  }
}

Use Uses::known(const void* subject) const {
  const auto found = uses_.find(subject);
  return found == uses_.end() ? Use::none : found->second;
}

void Uses::raise(const void* subject, Use use) {
  if (use <= known(subject)) return;
  uses_[subject] = use;
  changed_ = true;
}

std::vector<const void*> Uses::places_of(const Access& access) const {
  std::vector<const void*> places;
  for (const std::size_t number : scope_.may_touch(access)) {
    const Object& object = scope_.objects[number];
    // What lies in a buffer has been stored already.
    if (object.space == AddressSpace::global) continue;
    places.push_back(object.is_argument           ? &object
                     : object.variable != nullptr ? static_cast<const void*>(object.variable)
                                                  : object.literal);
  }
  return places;
}

void Uses::read(const Node& operation, Use use) {
  raise(&operation, use);
  if (!operation.is(Kind::builtin) && named_place(operation[0]) != nullptr) raise(named_place(operation[0]), use);
  for (auto [entry, end] = accesses_.equal_range(&operation); entry != end; ++entry) {
    for (const void* place : entry->second->reads() ? places_of(*entry->second) : std::vector<const void*>())
      raise(place, use);
  }
}

Use Uses::written(const Node& operation) const {
  Use use = operation.is(Kind::builtin) ? Use::none : known(named_place(operation[0]));
  for (auto [entry, end] = accesses_.equal_range(&operation); entry != end; ++entry) {
    const Access& access = *entry->second;
    if (!access.writes()) continue;
    if (access.space == AddressSpace::global) use = std::max(use, Use::stored);
    if (access.space == AddressSpace::generic || scope_.targets_of(access).unknown) use = Use::decides;
    for (const void* place : places_of(access)) use = std::max(use, known(place));
  }
  return use;
}

void Uses::visit_address(const Node& lvalue, Use of_value) {
  const bool selects =
      lvalue.is(Kind::member) || lvalue.is(Kind::lanes) || lvalue.is(Kind::subscript) || lvalue.is(Kind::dereference);
  if (!selects) return visit(lvalue, std::max(of_value, known(&lvalue)));
  if (lvalue.is(Kind::subscript)) visit(lvalue[1], Use::decides);
  if (lvalue[0].is(Kind::decay)) return visit_address(lvalue[0][0], of_value);
  lvalue[0].is_pointer() ? visit(lvalue[0], Use::decides) : visit_address(lvalue[0], of_value);
}

void Uses::visit_builtin(const Node& call, Use use) {
  const bool has_pointer = std::ranges::any_of(call.children, &Node::is_pointer);
  if (call.is(Is::vector_load) || call.is(Is::image_read)) {
    read(call, use);
    use = Use::decides;
  } else if (call.is(Is::second_result)) {
    use = std::max(use, written(call));
  } else if (call.is(Is::vector_store) || (call.is(Is::image_write) && accesses_.contains(&call))) {
    const Node& value = call.is(Is::vector_store) ? call[0] : call.children.back();
    for (const Node& argument : call.children) visit(argument, &argument == &value ? written(call) : Use::decides);
    return;
  } else if (has_pointer || is_collective(call) || uses_sub_group(call) || call.is(Is::image_write)) {
    read(call, use = Use::decides);
    // Nothing tells what an unknown function reads.
    for (const Node& argument : call.children) {
      for (const std::size_t number :
           argument.is_pointer() ? scope_.targets_of(argument).objects : std::set<std::size_t>())
        raise(scope_.objects[number].variable, use);
    }
  }
  for (const Node& argument : call.children) visit(argument, argument.is_pointer() ? Use::decides : use);
}

void Uses::visit(const Node& node, Use use) {
  switch (node.kind) {
    case Kind::load:
      read(node, use);
      return visit_address(node[0], use);
    case Kind::assign:
    case Kind::increment:
      use = std::max(use, written(node));
      if (node.op != Operator::none) read(node, use);
      if (node.is(Kind::assign)) visit(node[1], use);
      return visit_address(node[0], Use::none);
    case Kind::address_of:
    case Kind::decay:
      return visit_address(node[0], Use::none);
    case Kind::subscript:
    case Kind::member:
    case Kind::lanes:
    case Kind::dereference:
      return visit_address(node, use);
    case Kind::builtin:
      return visit_builtin(node, use);
    case Kind::call:
      raise(node.callee, use);
      for (std::size_t i = 0; i < node.children.size(); ++i)
        visit(node[i], i < node.callee->parameter_count ? known(&node.callee->variables[i]) : Use::decides);
      return;
    case Kind::declaration:
      use = known(node.variable);
      break;
    case Kind::return_from:
      use = known(function_);
      break;
    default:
      break;
  }
  const bool branches = node.is(Kind::if_else) || node.is(Kind::switch_on) || node.is(Kind::conditional) ||
                        node.op == Operator::logical_and || node.op == Operator::logical_or;
  // From the last statement, since uses run against the order of execution.
  for (std::size_t i = node.children.size(); i-- > 0;)
    visit(node[i], (branches && i == 0) || (node.is(Kind::loop) && i == 1) ? Use::decides : use);
}

}  // namespace cldiag::instrument
