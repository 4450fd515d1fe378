#include "instrument/emit/plan.hpp"

#include <algorithm>

#include "cldiag/base/text.hpp"
#include "instrument/analysis/description.hpp"
#include "instrument/emit/hook_calls.hpp"

namespace cldiag::instrument {
namespace {

using protocol::HiddenArgument;

bool needs_whole_group(const Node& code) {
  return code.any([](const Node& node) {
    return is_collective(node) || uses_sub_group(node) ||
           (node.is<Call>() && needs_whole_group(node.as<Call>().callee->body));
  });
}

bool is_small(const Launch& launch) {
  constexpr std::uint64_t most_work_items = 8192;
  constexpr std::uint64_t most_bytes = std::uint64_t{256} << 10;
  // Calls can take more registers, which a larger group may not have.
  constexpr std::uint64_t largest_group = 256;
  return launch.work_items() <= most_work_items && launch.group_size() <= largest_group &&
         std::ranges::all_of(launch.arguments, [](const Argument& argument) { return argument.bytes <= most_bytes; });
}

bool computes_reals(const Node& code, std::set<const Function*>& seen) {
  return code.any([&](const Node& node) {
    if (node.is<Call>())
      return seen.insert(node.as<Call>().callee).second && computes_reals(node.as<Call>().callee->body, seen);
    const Type* const type = node.is<Assignment>() ? node.as<Assignment>().computes_in : node.type;
    return (node.op() != Operator::none || node.is<BuiltinCall>()) && type != nullptr &&
           (type->is(Type::Kind::vector) ? type->element : type)->is(Type::Kind::floating);
  });
}

}  // namespace

std::string checked_name(const Function& function, bool as_helper) {
  return text("{}{}", function.is_kernel && !as_helper ? protocol::checked_kernel_prefix : "__cld_function_",
              function.name);
}

void Plan::follow_lvalue(const Node& lvalue) {
  const Node& root = root_of(lvalue);
  if (&root != &lvalue && root.is_pointer()) follow(root);
}

void Plan::follow(const Node& pointer) {
  if (pointer.is<Decay, AddressOf>()) return follow_lvalue(pointer[0]);
  if (pointer.is<Call>()) returning_.insert(pointer.as<Call>().callee);
  if (pointer.is<Load>() || pointer.modifies()) {
    if (const Variable* variable = plain_pointer(pointer[0])) followed_.insert(variable);
  } else if (pointer.is<Conversion, Binary, Conditional>()) {
    for (const Node& operand : pointer.children) {
      if (operand.is_pointer()) follow(operand);
    }
  }
}

void Plan::follow_sources(const Function& function) {
  function.body.walk([&](const Node& node) {
    if (node.is<Declaration>() && !node.children.empty() && keeps_origin(*node.as<Declaration>().variable))
      follow(node[0]);
    if (node.is<Assignment>() && node[0].is<Reference>() && keeps_origin(*node[0].variable()) && node[1].is_pointer())
      follow(node[1]);
    if (node.is<Return>() && returns_origin(function) && !node.children.empty()) follow(node[0]);
    for (std::size_t i = 0; node.is<Call>() && i < node.as<Call>().callee->parameter_count; ++i) {
      if (keeps_origin(node.as<Call>().callee->variables[i])) follow(node[i]);
    }
  });
}

void Plan::note_hooks(const Access& access, const AccessHooks& hooks) {
  changed_.insert(access.function);
  hook_count_ += hooks.count();
  hooked_[access.operation->is<BuiltinCall>() ? access.operation : access.target].push_back(&access);
  if (!hooks.stores.empty() && has_value_to_show(access)) observed_stores_[access.operation] = &access;
  if (!hooks.needs_origin() || access.form == Access::Form::pixel) return;
  access.form == Access::Form::lvalue ? follow_lvalue(*access.target) : follow(*access.target);
  for (const std::size_t object : scope.targets_of(access).unknown ? scope.escaped : std::set<std::size_t>()) {
    const bool fits = access.space == AddressSpace::generic || access.space == scope.objects[object].space;
    if (fits && escape_slots_.size() < most_escaped_objects) escape_slots_.try_emplace(object, escape_slots_.size());
    all_escapes_listed_ = all_escapes_listed_ && (!fits || escape_slots_.contains(object));
  }
  if (hooks.guards.empty() || access.form == Access::Form::range) return;
  Layout& cell = cells_[access.space == AddressSpace::generic ? AddressSpace::global : access.space];
  cell.alignment = std::max({cell.alignment, access.alignment, access.type->layout().alignment});
  cell.size = (std::max(cell.size, access.layout().size) + cell.alignment - 1) / cell.alignment * cell.alignment;
}

void Plan::place_shadows(const Subject& subject, std::uint64_t local_bytes) {
  constexpr std::uint64_t alignment = 128;
  std::uint64_t needed = 0;
  own_local_bytes = 2 * cell(AddressSpace::local).size + 2 * alignment;
  for (std::size_t number = 0; number < scope.objects.size(); ++number) {
    const Object& object = scope.objects[number];
    if (object.variable == nullptr) continue;
    const Argument* argument = subject.argument_of(object);
    const std::uint64_t bytes = object.is_argument ? 0 : object.variable->type->layout().size;
    const bool is_local = object.space == AddressSpace::local;
    if (is_local) own_local_bytes += bytes + alignment;
    if (is_local && argument != nullptr) needed += argument->bytes;
    const auto use = insertions.shadows.find(number);
    if (use == insertions.shadows.end()) continue;
    if (object.space == AddressSpace::private_) {
      with_private_bits_.insert(object.variable);
      continue;
    }
    shadow_slots_[number] = shadowed.size();
    const protocol::ShadowedObject& added = shadowed.emplace_back(protocol::ShadowedObject{
        use->second, object.space,
        object.is_argument ? std::optional(static_cast<std::uint32_t>(object.variable->slot)) : std::nullopt, bytes});
    const std::uint64_t size = argument != nullptr ? argument->bytes : object.is_argument ? local_bytes : bytes;
    if (is_local) needed += 8 * (added.record_words(size) + added.bit_words(size));
  }
  pool_is_local = own_local_bytes + needed <= local_bytes;
}

Plan::Plan(const std::vector<SourceText>& its_units, const Subject& subject, const Insertions& its_insertions,
           const Target& its_target)
    : units(its_units),
      scope(subject.scope),
      proofs(subject.proofs),
      insertions(its_insertions),
      target(its_target),
      names_may_alias(
          std::ranges::any_of(its_units, [](const SourceText& unit) { return contains(unit.text, "may_alias"); })),
      builds_quickly(subject.launch != nullptr && is_small(*subject.launch)),
      lines_(its_units.begin(), its_units.end()),
      runs_(runs_of_accesses(subject.scope)) {
  for (const Access* access : scope.accesses) {
    if (const AccessHooks* hooks = hooks_of(*access)) note_hooks(*access, *hooks);
  }
  for (std::size_t known = 0; known != followed_.size() + returning_.size();) {
    known = followed_.size() + returning_.size();
    for (const Function* function : scope.functions) follow_sources(*function);
  }
  place_shadows(subject, target.local_bytes);
  changed_.insert(returning_.begin(), returning_.end());
  changed_.insert(insertions.functions.begin(), insertions.functions.end());
  changed_.insert(insertions.predication.functions.begin(), insertions.predication.functions.end());
  for (const auto& [function, hook] : insertions.ends) changed_.insert(function);
  for (const Variable* variable : followed_) changed_.insert(variable->function);
  for (const Function* function : scope.functions) {
    const auto changed = [&](const Node* call) { return is_changed(*call->as<Call>().callee); };
    // A function that takes the address of an escaped object has to list it.
    const auto hooked = [&](const Node* call) { return insertions.collectives.contains(call); };
    if (!escape_slots_.empty() || std::any_of(function->collectives.begin(), function->collectives.end(), hooked) ||
        std::any_of(function->calls.begin(), function->calls.end(), changed))
      changed_.insert(function);
  }
  changed_.insert(scope.kernels.begin(), scope.kernels.end());
}

const AccessHooks* Plan::hooks_of(const Access& access) const {
  const auto found = insertions.accesses.find(&access);
  return found == insertions.accesses.end() ? nullptr : &found->second;
}

const std::vector<const Access*>& Plan::hooked_at(const Node& node) const {
  static const std::vector<const Access*> none;
  const auto found = hooked_.find(&node);
  return found == hooked_.end() ? none : found->second;
}

const Access* Plan::observed_store_at(const Node& operation) const {
  const auto found = observed_stores_.find(&operation);
  return found == observed_stores_.end() ? nullptr : found->second;
}

std::optional<std::size_t> Plan::escape_slot(std::size_t object) const {
  const auto found = escape_slots_.find(object);
  return found == escape_slots_.end() ? std::nullopt : std::optional(found->second);
}

bool Plan::is_search(const Node& loop) const {
  const auto rounds = proofs.rounds.find(&loop);
  return rounds != proofs.rounds.end() && !rounds->second && !needs_whole_group(loop);
}

bool Plan::keeps_rolled(const Node& loop) const {
  // Unrolling can change how products and sums are fused, and how a compiler treats barriers.
  std::set<const Function*> seen;
  return builds_quickly && !needs_whole_group(loop) && !computes_reals(loop, seen);
}

bool Plan::has_local_shadows() const {
  return std::any_of(shadowed.begin(), shadowed.end(),
                     [](const auto& one) { return one.space == AddressSpace::local; });
}

bool Plan::needs_scratch() const {
  const auto in_scratch = [&](const auto& one) {
    return one.space == AddressSpace::local ? !pool_is_local : one.use.cell_bytes > 0;
  };
  return std::any_of(shadowed.begin(), shadowed.end(), in_scratch);
}

std::optional<std::size_t> Plan::shadow_slot(std::size_t object) const {
  const auto found = shadow_slots_.find(object);
  return found == shadow_slots_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<HiddenArgument> Plan::hidden_arguments(const Function& kernel) const {
  using Is = HiddenArgument::Kind;
  std::vector<HiddenArgument> hidden{{Is::record}, {Is::launch}};
  if (target.in_parts) hidden.push_back({Is::part});
  if (scope.has_foreign_pointers) hidden.push_back({Is::blocks});
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    const Variable& parameter = kernel.variables[i];
    if (parameter.type->is(Type::Kind::pointer) &&
        (keeps_origin(parameter) || escape_slot(scope.argument_object(parameter))))
      hidden.push_back({Is::extent, i});
  }
  if (has_groups()) hidden.push_back({Is::groups});
  if (needs_scratch()) hidden.push_back({Is::scratch});
  if (has_local_shadows() && pool_is_local) hidden.push_back({Is::pool});
  for (const auto& [number, slot] : shadow_slots_) {
    const Object& object = scope.objects[number];
    if (object.is_argument && object.variable->function != &kernel) continue;
    hidden.push_back({Is::shadow, static_cast<std::uint32_t>(slot)});
    if (shadowed[slot].use.has_bits && object.space != AddressSpace::local)
      hidden.push_back({Is::bits, static_cast<std::uint32_t>(slot)});
  }
  return hidden;
}

std::size_t Plan::add_site(const Access& access, std::string member) {
  protocol::Site& site =
      sites.emplace_back(describe_access(scope, access, lines_.at(access.function->unit).find(place_of(access).span)));
  site.member = std::move(member);
  site.run = runs_.at(&access);
  if (const Wrap& wrap = proofs.of(access).wrap; wrap.operation != nullptr) {
    const Span span = wrap.operation->span;
    site.wrapping = clipped(units.at(wrap.function->unit).text.substr(span.begin, span.end - span.begin), 80);
    site.wrapping_value = wrap.value;
  }
  return sites.size() - 1;
}

std::size_t Plan::add_expression_site(const Node& node) {
  const Node* body = &node;
  while (body->parent != nullptr) body = body->parent;
  const Function& function = **std::ranges::find(scope.functions, body, [](const Function* one) { return &one->body; });
  const std::string own = units.at(function.unit).text.substr(node.span.begin, node.span.end - node.span.begin);
  return add_site(function, node, false, clipped(join(words(replaced(own, "\n", " ")), " "), 60));
}

std::string Plan::call_of(const Hook& hook, Values values) {
  if (hook.about != nullptr) values[Operand::site] = text("{}", add_expression_site(*hook.about));
  return hook_call(hook, values);
}

Layout Plan::cell(AddressSpace space) const { return cells_.contains(space) ? cells_.at(space) : Layout{}; }

std::size_t Plan::add_site(const Function& function, const Node& node, bool writes, std::string member) {
  sites.push_back({lines_.at(function.unit).find(node.span), function.name, writes, std::move(member)});
  return sites.size() - 1;
}

}  // namespace cldiag::instrument
