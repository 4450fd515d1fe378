#include "instrument/analysis/scope.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

bool is_plain_pointer(const Variable& variable) {
  const bool in_braces = variable.declaration != nullptr && !variable.declaration->children.empty() &&
                         (*variable.declaration)[0].is<InitialiserList>();
  return variable.is_plain() && variable.type->is(Type::Kind::pointer) && !in_braces;
}

bool leads_through_pointer(const Node& lvalue) { return &root_of(lvalue) != &lvalue && root_of(lvalue).is_pointer(); }

}  // namespace

const Variable* plain_pointer(const Node& lvalue) {
  return lvalue.is<Reference>() && is_plain_pointer(*lvalue.variable()) ? lvalue.variable() : nullptr;
}

const Variable* pointer_variable_in(const Node& pointer) {
  return pointer.is<Load>() || pointer.modifies() ? plain_pointer(pointer[0]) : nullptr;
}

const Node* pointer_operand_of(const Node& pointer) {
  if (pointer.is<Conversion>()) return pointer[0].is_pointer() ? &pointer[0] : nullptr;
  if (!pointer.is<Binary>()) return nullptr;
  return &pointer[pointer.op() != Operator::comma && pointer[Binary::left].is_pointer() ? Binary::left : Binary::right];
}

bool Targets::add(const Targets& more) {
  const std::size_t before = objects.size() + (unknown ? 1 : 0);
  objects.insert(more.objects.begin(), more.objects.end());
  unknown = unknown || more.unknown;
  return objects.size() + (unknown ? 1 : 0) != before;
}

void Scope::add_function(const Function& function, std::set<const Function*>& open) {
  if (is_among(&function, functions)) return;
  if (!open.insert(&function).second) throw Unsupported(SkipReason::Kind::recursion, function.name);
  for (const Node* call : function.calls) {
    called_.insert(call->as<Call>().callee);
    add_function(*call->as<Call>().callee, open);
  }
  open.erase(&function);
  functions.push_back(&function);
}

void Scope::add_object(const Node& root) {
  const AddressSpace space = root.type->space == AddressSpace::none ? AddressSpace::private_ : root.type->space;
  const bool added = root.is<Reference>() ? variable_objects_.try_emplace(root.variable(), objects.size()).second
                                          : literal_objects_.try_emplace(&root, objects.size()).second;
  if (added) objects.push_back({space, root.variable(), false, root.is<Reference>() ? nullptr : &root});
}

Scope::Scope(std::vector<const Function*> roots) : kernels(std::move(roots)) {
  std::set<const Function*> open;
  for (const Function* kernel : kernels) {
    add_function(*kernel, open);
    for (std::size_t i = 0; i < kernel->parameter_count; ++i) {
      const Variable& parameter = kernel->variables[i];
      if (is_image(*parameter.type)) {
        argument_objects_[&parameter] = objects.size();
        objects.push_back({AddressSpace::global, &parameter, true});
      }
      if (!parameter.type->is(Type::Kind::pointer)) continue;
      const AddressSpace space = parameter.type->element->space;
      if (space == AddressSpace::none) throw Unsupported(SkipReason::Kind::unknown_syntax, "a pointer's type");
      argument_objects_[&parameter] = objects.size();
      (is_plain_pointer(parameter) ? variable_targets_[&parameter] : stored_).objects.insert(objects.size());
      if (space == AddressSpace::global) stored_.objects.insert(objects.size());
      objects.push_back({space, &parameter, true});
    }
  }
  for (const Function* function : functions) {
    for (const Access& access : function->accesses) {
      accesses.push_back(&access);
      if (access.form == Access::Form::lvalue && !leads_through_pointer(*access.target))
        add_object(root_of(*access.target));
    }
    function->body.walk([&](const Node& node) {
      if ((node.is<Decay, AddressOf>()) && !leads_through_pointer(node[0])) add_object(root_of(node[0]));
      // Clang declares some built-in functions with generic pointers even for a device that has none.
      const bool for_builtin = node.is_implicit_conversion() && node.parent->is<BuiltinCall>();
      uses_generic_space = uses_generic_space ||
                           (node.is_pointer() && node.type->element->space == AddressSpace::generic && !for_builtin);
    });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (auto function = functions.rbegin(); function != functions.rend(); ++function)
      changed = follow_pointers(**function) || changed;
  }
  escaped = stored_.objects;
  note_foreign_pointers();
}

std::size_t Scope::object_of(const Node& root) const {
  return root.is<Reference>() ? variable_objects_.at(root.variable()) : literal_objects_.at(&root);
}

Targets Scope::targets_of_lvalue(const Node& lvalue) const {
  return leads_through_pointer(lvalue) ? targets_of(root_of(lvalue)) : Targets{{object_of(root_of(lvalue))}};
}

Targets Scope::targets_of(const Node& pointer) const {
  const auto known = [](const auto& map, const auto* key) { return map.contains(key) ? map.at(key) : Targets{}; };
  if (pointer.is<NullPointer>()) return {};
  if (pointer.is<Decay, AddressOf>()) return targets_of_lvalue(pointer[0]);
  if (pointer.is<Call>()) return known(results_, pointer.as<Call>().callee);
  if (const Variable* variable = pointer_variable_in(pointer)) return known(variable_targets_, variable);
  if (const Node* operand = pointer_operand_of(pointer)) return targets_of(*operand);
  if (!pointer.is<Conditional>()) return {{}, true};
  Targets either = targets_of(pointer[Conditional::if_true]);
  either.add(targets_of(pointer[Conditional::if_false]));
  return either;
}

Targets Scope::targets_of(const Access& access) const {
  if (access.form == Access::Form::lane) return {};
  if (access.form == Access::Form::pixel) {
    Targets images;
    for (const Node* source : sources_of((*access.operation)[0])) {
      if (argument_objects_.contains(source->variable()))
        images.objects.insert(argument_objects_.at(source->variable()));
    }
    return images;
  }
  return access.form == Access::Form::lvalue ? targets_of_lvalue(*access.target) : targets_of(*access.target);
}

std::vector<const Node*> Scope::sources_of(const Node& opaque) const {
  if (opaque.is<Conversion, Load>() && !sampler_flags(opaque)) return sources_of(opaque[0]);
  const Variable* variable = opaque.variable();
  if (variable == nullptr || !variable->is_parameter) return {&opaque};
  std::vector<const Node*> sources;
  if (is_among(variable->function, kernels)) sources.push_back(&opaque);
  for (const Function* function : functions) {
    for (const Node* call : function->calls) {
      for (const Node* source : call->as<Call>().callee == variable->function ? sources_of((*call)[variable->slot])
                                                                              : std::vector<const Node*>())
        if (!is_among(source, sources)) sources.push_back(source);
    }
  }
  return sources;
}

std::optional<bool> Scope::is_normalised(const Access& pixel) const {
  const Node* sampler = sampler_of(*pixel.operation);
  const Type& coordinate = pixel.type->is(Type::Kind::vector) ? *pixel.type->element : *pixel.type;
  if (sampler == nullptr || !coordinate.is(Type::Kind::floating)) return false;
  std::set<std::optional<bool>> answers;
  for (const Node* source : sources_of(*sampler)) {
    const std::optional<std::int64_t> flags = sampler_flags(*source);
    answers.insert(flags ? std::optional((*flags & 1) != 0) : std::nullopt);
  }
  return answers.size() == 1 ? *answers.begin() : std::nullopt;
}

bool Scope::locates(const Access& pixel) const {
  return targets_of(pixel).objects.size() == 1 && is_normalised(pixel).has_value();
}

std::set<std::size_t> Scope::may_touch(const Access& access) const {
  Targets targets = targets_of(access);
  for (const std::size_t object : targets.unknown ? escaped : std::set<std::size_t>()) {
    if (access.space == AddressSpace::generic || access.space == objects[object].space) targets.objects.insert(object);
  }
  return targets.objects;
}

bool Scope::follow_pointers(const Function& function) {
  bool changed = false;
  const auto flow = [&](const Node& value, const Variable* into) {
    if (value.is_pointer())
      changed =
          (into != nullptr && is_plain_pointer(*into) ? variable_targets_[into] : stored_).add(targets_of(value)) ||
          changed;
  };
  function.body.walk([&](const Node& node) {
    if (node.is<Declaration>() && !node.children.empty()) flow(node[0], node.as<Declaration>().variable);
    if (node.is<Assignment>()) flow(node[1], plain_pointer(node[0]));
    if (node.is<Return>() && !node.children.empty() && node[0].is_pointer())
      changed = results_[&function].add(targets_of(node[0])) || changed;
    for (std::size_t i = 0;
         node.is<Call>() && i < std::min(node.children.size(), node.as<Call>().callee->parameter_count); ++i)
      flow(node[i], &node.as<Call>().callee->variables[i]);
    // From these the pointer comes back with no trace of its origin.
    const bool loses_origin = node.is<InitialiserList, OtherOperation, Fallback>() ||
                              node.calls(Builtin::Kind::other) ||
                              (node.is<Conversion>() && node.has(Type::Kind::integer)) ||
                              (node.is<ExpressionStatement>() && node.parent->parent != nullptr &&
                               node.parent->parent->is<StatementExpression>());
    for (std::size_t i = 0; loses_origin && i < node.children.size(); ++i) flow(node[i], nullptr);
  });
  return changed;
}

void Scope::note_foreign_pointers() {
  bool makes_pointers = false;
  bool makes_integers = false;
  for (const Function* function : functions) {
    function->body.walk([&](const Node& node) {
      const bool converts = node.is<Conversion, OtherOperation, Fallback>();
      if (converts && !node.children.empty() && node.is_pointer() && !node[0].is_pointer()) makes_pointers = true;
      if (converts && !node.children.empty() && node.has(Type::Kind::integer) && node[0].is_pointer())
        makes_integers = true;
      // Another work-item, another launch or the host may have stored it.
      const bool loads_shared =
          node.is<Load>() && node.type->holds_pointer() && node[0].type->space != AddressSpace::private_ &&
          node[0].type->space != AddressSpace::none && node[0].type->space != AddressSpace::generic;
      has_foreign_pointers = has_foreign_pointers || loads_shared;
    });
  }
  for (const Access* access : accesses) {
    const Targets targets =
        access->space == AddressSpace::generic && access->type->holds_pointer() ? targets_of(*access) : Targets{};
    const auto shared = [&](std::size_t object) { return objects[object].space != AddressSpace::private_; };
    has_foreign_pointers =
        has_foreign_pointers || targets.unknown || std::any_of(targets.objects.begin(), targets.objects.end(), shared);
  }
  for (const Function* kernel : kernels) {
    for (std::size_t i = 0; i < kernel->parameter_count; ++i) {
      const Type& type = *kernel->variables[i].type;
      has_foreign_pointers = has_foreign_pointers || (type.is(Type::Kind::record) && type.holds_pointer());
    }
  }
  const auto is_literal = [&](std::size_t object) { return objects[object].literal != nullptr; };
  has_foreign_pointers = has_foreign_pointers || (makes_pointers && !makes_integers) ||
                         std::any_of(escaped.begin(), escaped.end(), is_literal);
}

bool Scope::has_untraced_image_writes() const {
  std::set<const Node*> traced;
  for (const Access* access : accesses) {
    if (access->form == Access::Form::pixel && access->writes() && locates(*access)) traced.insert(access->operation);
  }
  const auto is_untraced = [&](const Node& node) {
    const bool is_unknown = node.is<BuiltinCall>() && !node.calls(Builtin::Kind::image_write) &&
                            node.builtin().has_outside_effect && !node.children.empty() && is_image(*node[0].type);
    return is_unknown || (node.calls(Builtin::Kind::image_write) && !traced.contains(&node));
  };
  return std::ranges::any_of(functions, [&](const Function* function) { return function->body.any(is_untraced); });
}

bool Scope::calls_unknown_function() const {
  const auto is_unknown = [](const protocol::SkippedCheck& one) {
    return one.kind == protocol::SkippedCheck::Kind::unknown_function;
  };
  return std::ranges::any_of(
      functions, [&](const Function* function) { return std::ranges::any_of(function->skipped_checks, is_unknown); });
}

bool Scope::notices_groups() const {
  return std::ranges::any_of(objects, [](const Object& one) { return one.space == AddressSpace::local; }) ||
         std::ranges::any_of(functions, [](const Function* function) { return function->body.any(depends_on_groups); });
}

bool Scope::uses_program_variables() const {
  const auto is_shared = [](const Node& node) {
    return node.is<Reference>() && node.variable()->type->space == AddressSpace::global &&
           !node.variable()->type->is(Type::Kind::opaque);
  };
  return std::any_of(functions.begin(), functions.end(),
                     [&](const Function* function) { return function->body.any(is_shared); });
}

}  // namespace cldiag::instrument
