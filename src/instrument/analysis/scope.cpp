#include "instrument/analysis/scope.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

bool is_plain_pointer(const Variable& variable) {
  const bool in_braces = variable.declaration != nullptr && !variable.declaration->children.empty() &&
                         (*variable.declaration)[0].is(Kind::initialiser_list);
  return variable.is_plain() && variable.type->is(Type::Kind::pointer) && !in_braces;
}

bool leads_through_pointer(const Node& lvalue) { return &root_of(lvalue) != &lvalue && root_of(lvalue).is_pointer(); }

}  // namespace

const Variable* plain_pointer(const Node& lvalue) {
  return lvalue.is(Kind::variable) && is_plain_pointer(*lvalue.variable) ? lvalue.variable : nullptr;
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
    called_.insert(call->callee);
    add_function(*call->callee, open);
  }
  open.erase(&function);
  functions.push_back(&function);
}

void Scope::add_object(const Node& root) {
  const AddressSpace space = root.type->space == AddressSpace::none ? AddressSpace::private_ : root.type->space;
  const bool added = root.is(Kind::variable) ? variable_objects_.try_emplace(root.variable, objects.size()).second
                                             : literal_objects_.try_emplace(&root, objects.size()).second;
  if (added) objects.push_back({space, root.variable, false, root.is(Kind::variable) ? nullptr : &root});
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
      if ((node.is(Kind::decay) || node.is(Kind::address_of)) && !leads_through_pointer(node[0]))
        add_object(root_of(node[0]));
      // Clang declares some built-in functions with generic pointers even for a device that has none.
      const bool for_builtin = node.is_implicit && node.is(Kind::convert) && node.parent->is(Kind::builtin);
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
  return root.is(Kind::variable) ? variable_objects_.at(root.variable) : literal_objects_.at(&root);
}

Targets Scope::targets_of_lvalue(const Node& lvalue) const {
  return leads_through_pointer(lvalue) ? targets_of(root_of(lvalue)) : Targets{{object_of(root_of(lvalue))}};
}

Targets Scope::targets_of(const Node& pointer) const {
  const auto known = [](const auto& map, const auto* key) { return map.contains(key) ? map.at(key) : Targets{}; };
  switch (pointer.kind) {
    case Kind::null_pointer:
      return {};
    case Kind::decay:
    case Kind::address_of:
      return targets_of_lvalue(pointer[0]);
    case Kind::call:
      return known(results_, pointer.callee);
    case Kind::load:
    case Kind::increment:
    case Kind::assign:
      if (const Variable* variable = plain_pointer(pointer[0])) return known(variable_targets_, variable);
      break;
    case Kind::convert:
      if (pointer[0].is_pointer()) return targets_of(pointer[0]);
      break;
    case Kind::binary:
      return targets_of(pointer[pointer.op != Operator::comma && pointer[0].is_pointer() ? 0 : 1]);
    case Kind::conditional: {
      Targets either = targets_of(pointer[1]);
      either.add(targets_of(pointer[2]));
      return either;
    }
    default:
      break;
  }
  return {{}, true};
}

Targets Scope::targets_of(const Access& access) const {
  if (access.form == Access::Form::lane) return {};
  if (access.form == Access::Form::pixel) {
    Targets images;
    for (const Node* source : sources_of((*access.operation)[0])) {
      if (argument_objects_.contains(source->variable)) images.objects.insert(argument_objects_.at(source->variable));
    }
    return images;
  }
  return access.form == Access::Form::lvalue ? targets_of_lvalue(*access.target) : targets_of(*access.target);
}

std::vector<const Node*> Scope::sources_of(const Node& opaque) const {
  if (!opaque.value && (opaque.is(Kind::convert) || opaque.is(Kind::load))) return sources_of(opaque[0]);
  const Variable* variable = opaque.variable;
  if (variable == nullptr || !variable->is_parameter) return {&opaque};
  std::vector<const Node*> sources;
  if (is_among(variable->function, kernels)) sources.push_back(&opaque);
  for (const Function* function : functions) {
    for (const Node* call : function->calls) {
      for (const Node* source :
           call->callee == variable->function ? sources_of((*call)[variable->slot]) : std::vector<const Node*>())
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
    const std::optional<std::int64_t> flags =
        source->variable != nullptr ? source->variable->sampler_flags : source->value;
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
    if (node.is(Kind::declaration) && !node.children.empty()) flow(node[0], node.variable);
    if (node.is(Kind::assign)) flow(node[1], plain_pointer(node[0]));
    if (node.is(Kind::return_from) && !node.children.empty() && node[0].is_pointer())
      changed = results_[&function].add(targets_of(node[0])) || changed;
    for (std::size_t i = 0; node.is(Kind::call) && i < std::min(node.children.size(), node.callee->parameter_count);
         ++i)
      flow(node[i], &node.callee->variables[i]);
    // From these the pointer comes back with no trace of its origin.
    const bool loses_origin = node.is(Kind::initialiser_list) || node.is(Kind::other) ||
                              node.is(Builtin::Kind::other) ||
                              (node.is(Kind::convert) && node.has(Type::Kind::integer)) ||
                              (node.is(Kind::expression) && node.parent->parent != nullptr &&
                               node.parent->parent->is(Kind::statement_expression));
    for (std::size_t i = 0; loses_origin && i < node.children.size(); ++i) flow(node[i], nullptr);
  });
  return changed;
}

void Scope::note_foreign_pointers() {
  bool makes_pointers = false;
  bool makes_integers = false;
  for (const Function* function : functions) {
    function->body.walk([&](const Node& node) {
      const bool converts = node.is(Kind::convert) || node.is(Kind::other);
      if (converts && !node.children.empty() && node.is_pointer() && !node[0].is_pointer()) makes_pointers = true;
      if (converts && !node.children.empty() && node.has(Type::Kind::integer) && node[0].is_pointer())
        makes_integers = true;
      // Another work-item, another launch or the host may have stored it.
      const bool loads_shared =
          node.is(Kind::load) && node.type->holds_pointer() && node[0].type->space != AddressSpace::private_ &&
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
    const bool is_unknown = (node.is(Builtin::Kind::other) || node.is(Builtin::Kind::per_work_item)) &&
                            contains(node.builtin->name, "write") && !node.children.empty() && is_image(*node[0].type);
    return is_unknown || (node.is(Builtin::Kind::image_write) && !traced.contains(&node));
  };
  return std::ranges::any_of(functions, [&](const Function* function) { return function->body.any(is_untraced); });
}

bool Scope::uses_program_variables() const {
  const auto is_shared = [](const Node& node) {
    return node.is(Kind::variable) && node.variable->type->space == AddressSpace::global &&
           !node.variable->type->is(Type::Kind::opaque);
  };
  return std::any_of(functions.begin(), functions.end(),
                     [&](const Function* function) { return function->body.any(is_shared); });
}

}  // namespace cldiag::instrument
