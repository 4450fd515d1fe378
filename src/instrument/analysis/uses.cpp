#include "instrument/analysis/uses.hpp"

#include <algorithm>
#include <utility>

namespace cldiag::instrument {
namespace {

using Is = Builtin::Kind;

/// The variable or the literal that holds the lvalue. Null if a pointer leads to it.
const void* named_place(const Node& lvalue) {
  const Node& root = root_of(lvalue);
  if (&root != &lvalue && root.is_pointer()) return nullptr;
  return root.is<Reference>() ? static_cast<const void*>(root.variable()) : &root;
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
  if (!operation.is<BuiltinCall>() && named_place(operation[0]) != nullptr) raise(named_place(operation[0]), use);
  for (auto [entry, end] = accesses_.equal_range(&operation); entry != end; ++entry) {
    for (const void* place : entry->second->reads() ? places_of(*entry->second) : std::vector<const void*>())
      raise(place, use);
  }
}

Use Uses::written(const Node& operation) const {
  Use use = operation.is<BuiltinCall>() ? Use::none : known(named_place(operation[0]));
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
  if (!lvalue.is_selection()) return visit(lvalue, std::max(of_value, known(&lvalue)));
  if (lvalue.is<Subscript>()) visit(lvalue[1], Use::decides);
  if (lvalue[0].is<Decay>()) return visit_address(lvalue[0][0], of_value);
  lvalue[0].is_pointer() ? visit(lvalue[0], Use::decides) : visit_address(lvalue[0], of_value);
}

void Uses::visit_builtin(const Node& call, Use use) {
  const bool has_pointer = std::ranges::any_of(call.children, &Node::is_pointer);
  if (call.calls(Is::vector_load) || call.calls(Is::image_read)) {
    read(call, use);
    use = Use::decides;
  } else if (call.calls(Is::second_result)) {
    use = std::max(use, written(call));
  } else if (call.calls(Is::vector_store) || (call.calls(Is::image_write) && accesses_.contains(&call))) {
    const Node& value = call.calls(Is::vector_store) ? call[0] : call.children.back();
    for (const Node& argument : call.children) visit(argument, &argument == &value ? written(call) : Use::decides);
    return;
  } else if (call.builtin().exchanges) {
    for (const Node& argument : call.children)
      visit(argument, &argument == &call[0] ? std::min(use, Use::exchanged) : Use::decides);
    return;
  } else if (has_pointer || is_collective(call) || uses_sub_group(call) || call.calls(Is::image_write)) {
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
  if (node.is<Load>()) {
    read(node, use);
    return visit_address(node[0], use);
  }
  if (node.modifies()) {
    use = std::max(use, written(node));
    if (node.op() != Operator::none) read(node, use);
    if (node.is<Assignment>()) visit(node[Assignment::value], use);
  }
  if (node.modifies() || node.is<AddressOf, Decay>()) return visit_address(node[0], Use::none);
  if (node.is_selection()) return visit_address(node, use);
  if (node.is<BuiltinCall>()) return visit_builtin(node, use);
  if (node.is<Call>()) {
    const Function& callee = *node.as<Call>().callee;
    raise(&callee, use);
    for (std::size_t i = 0; i < node.children.size(); ++i)
      visit(node[i], i < callee.parameter_count ? known(&callee.variables[i]) : Use::decides);
    return;
  }
  if (node.is<Declaration>()) use = known(node.as<Declaration>().variable);
  if (node.is<Return>()) use = known(function_);
  // From the last statement, since uses run against the order of execution.
  for (std::size_t i = node.children.size(); i-- > 0;)
    visit(node[i], (node.is_branch() && i == 0) || (node.is<Loop>() && i == Loop::condition) ? Use::decides : use);
}

}  // namespace cldiag::instrument
