#include "instrument/analysis/dependence.hpp"

#include <algorithm>
#include <utility>

#include "cldiag/base/lists.hpp"

namespace cldiag::instrument {

Dependence::IsSource differences_in_group(const Scope& scope) {
  std::set<std::size_t> written;
  for (const Access* access : scope.accesses) {
    if (access->writes() && access->space != AddressSpace::private_) written.merge(scope.may_touch(*access));
  }
  // A race on a flag is a common way to a divergent barrier.
  std::set<const Node*> racy;
  for (const Access* access : scope.accesses) {
    for (const std::size_t object : access->reads() ? scope.may_touch(*access) : std::set<std::size_t>()) {
      if (written.contains(object) && scope.objects[object].space != AddressSpace::private_)
        racy.insert(access->operation);
    }
  }
  return [racy](const Node& node) { return racy.contains(&node) || (node.is<BuiltinCall>() && node.builtin().varies); };
}

bool is_data(const Node& node) {
  if (node.names_place()) return false;
  if (node.has(Type::Kind::floating) || node.has(Type::Kind::vector)) return true;
  if (node.is<Load>()) return !node[0].is<Reference>() || !node[0].variable()->is_plain();
  return node.is<BuiltinCall>() && !node.builtin().asks_about_range() && !node.builtin().is_integer_function();
}

const Node& target_of(const Node& jump) {
  const Node* around = &jump;
  const auto ends_here = [&] {
    return !jump.is<Return>() && (around->is<Loop>() || (around->is<Switch>() && jump.is<Break>()));
  };
  while (around->parent != nullptr && !ends_here()) around = around->parent;
  return *around;
}

Dependence::Dependence(const Scope& scope, const Proofs& proofs, IsSource is_source, bool waits)
    : scope_(scope), proofs_(proofs), is_source_(std::move(is_source)), waits_(waits) {
  const auto known = [&] { return marked_.size() + controlled_functions_.size() + waiting_functions_.size(); };
  for (std::optional<std::size_t> before; std::exchange(before, known()) != known();) {
    for (auto function = scope.functions.rbegin(); function != scope.functions.rend(); ++function) {
      function_ = *function;
      rest_is_controlled_ = false;
      visit(function_->body, controlled_functions_.contains(function_));
    }
  }
}

std::vector<const void*> Dependence::behind(const Node& pointer) const {
  Targets targets = scope_.targets_of(pointer);
  if (targets.unknown) targets.objects.insert(scope_.escaped.begin(), scope_.escaped.end());
  std::vector<const void*> places;
  for (const std::size_t number : targets.objects) {
    const Object& object = scope_.objects[number];
    if (object.space == AddressSpace::global || object.space == AddressSpace::constant) continue;
    places.push_back(object.is_argument           ? &object
                     : object.variable != nullptr ? static_cast<const void*>(object.variable)
                                                  : object.literal);
  }
  return places;
}

std::vector<const void*> Dependence::holding(const Node& lvalue) const {
  const Node& root = root_of(lvalue);
  if (&root != &lvalue && root.is_pointer()) return behind(root);
  return {root.is<Reference>() ? static_cast<const void*>(root.variable()) : &root};
}

bool Dependence::any_marked(const std::vector<const void*>& places) const {
  return std::any_of(places.begin(), places.end(), [&](const void* place) { return marked_.contains(place); });
}

bool Dependence::visit_children(const Node& node, bool controlled) {
  bool depends = false;
  for (const Node& child : node.children) depends = visit(child, controlled) || depends;
  return depends;
}

bool Dependence::visit_branch(const Node& node, bool controlled) {
  bool depends = visit(node[0], controlled);
  const bool splits = of_condition(node[0]) || marked_.contains(&node);
  for (std::size_t i = 1; i < node.children.size(); ++i) depends = visit(node[i], controlled || splits) || depends;
  return depends;
}

void Dependence::visit_loop(const Node& loop, bool controlled) {
  visit(loop[Loop::start], controlled);
  const bool splits = marked_.contains(&loop);
  for (const Loop::Part part : {Loop::condition, Loop::body, Loop::step}) visit(loop[part], controlled || splits);
  if (of_condition(loop[Loop::condition])) marked_.insert(&loop);
  if (splits && waits_) {
    rest_is_controlled_ = true;
    waiting_functions_.insert(function_);
  }
}

void Dependence::visit_jump(const Node& jump, bool controlled) {
  if (visit_children(jump, controlled) || (controlled && jump.is<Return>())) marked_.insert(function_);
  if (!controlled) return;
  if (jump.is<Goto>()) controlled_functions_.insert(function_);
  rest_is_controlled_ = rest_is_controlled_ || jump.is<Return>();
  const Node& target = target_of(jump);
  for (const Node* around = &jump; around != &target;) {
    around = around->parent;
    if (around->is<Loop, Switch>()) marked_.insert(around);
  }
}

bool Dependence::visit_call(const Node& call, bool controlled) {
  for (std::size_t i = 0; i < call.children.size(); ++i) {
    if (visit(call[i], controlled) && i < call.as<Call>().callee->parameter_count)
      marked_.insert(&call.as<Call>().callee->variables[i]);
  }
  if (controlled) controlled_functions_.insert(call.as<Call>().callee);
  if (waiting_functions_.contains(call.as<Call>().callee)) {
    rest_is_controlled_ = true;
    waiting_functions_.insert(function_);
  }
  return marked_.contains(call.as<Call>().callee);
}

bool Dependence::visit_builtin(const Node& call, bool controlled) {
  bool depends = visit_children(call, controlled);
  std::vector<const void*> places;
  for (const Node& argument : call.children) {
    if (argument.is_pointer()) append(places, behind(argument));
  }
  depends = depends || any_marked(places);
  const bool writes = call.calls(Builtin::Kind::other) || call.builtin().writes_through_pointer();
  if ((depends || controlled) && writes) marked_.insert(places.begin(), places.end());
  // Every work-item gets the same result of a reduction or a broadcast.
  return depends && (waits_ || !call.calls(Builtin::Kind::group_function));
}

bool Dependence::visit(const Node& node, bool controlled) {
  controlled = controlled || rest_is_controlled_;
  if (controlled) controlled_.insert(&node);
  bool depends = false;
  if (node.is_branch()) {
    depends = visit_branch(node, controlled);
  } else if (node.is<Loop>()) {
    visit_loop(node, controlled);
  } else if (node.is_jump()) {
    visit_jump(node, controlled);
  } else {
    depends = node.is<Call>()          ? visit_call(node, controlled)
              : node.is<BuiltinCall>() ? visit_builtin(node, controlled)
                                       : visit_children(node, controlled);
  }
  depends = depends || is_source_(node);
  if (node.is<Load>() || (node.modifies() && node.op() != Operator::none))
    depends = depends || any_marked(holding(node[0]));
  if (node.modifies() && (depends || controlled)) {
    for (const void* place : holding(node[0])) marked_.insert(place);
  }
  if (depends && node.is<Declaration>()) marked_.insert(node.as<Declaration>().variable);
  if (depends && node.is<CompoundLiteral>()) marked_.insert(&node);
  if (depends) values_.insert(&node);
  return depends;
}

}  // namespace cldiag::instrument
