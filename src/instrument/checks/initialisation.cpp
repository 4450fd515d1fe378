// Finds reads of bytes that nothing has written, with one bit of shadow memory for each byte.
//
//   x = a[i] + 1;    becomes    x = *(require_defined(&a[i]), &a[i]) + 1;
//   a[i] = x;        becomes    (a[i] = x, define(&a[i]));
//
// An unset private value counts only if it matters. One that can reach a condition or an address is reported where it
// is read. One that can only be stored makes its work-item a suspect, and with it whoever reads what a suspect has put
// into local memory. It is reported once a suspect stores to a buffer or an image a value that could come from it.
// local_copies.cpp follows the copies of unset local memory.
#include <algorithm>

#include "instrument/analysis/dependence.hpp"
#include "instrument/analysis/uses.hpp"
#include "instrument/checks/checks.hpp"
#include "instrument/checks/local_copies.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

using Is = Builtin::Kind;

/// An atomic operation that does not look at the old value.
bool only_stores(const Access& access) {
  if (access.kind != AccessKind::atomic) return access.kind == AccessKind::store;
  const Node& call = *access.operation;
  return call.calls(Is::atomic_store) || (call.calls(Is::atomic_exchange) && call.parent->is<ExpressionStatement>());
}

/// Whether the value is only passed on, which is legal for undefined bytes.
bool is_copied(const Node& value) {
  const Node& user = *value.parent;
  if (user.is<Conversion, OtherOperation, Fallback, InitialiserList, CompoundLiteral, Lanes>() ||
      (user.is<Conditional>() && &value != &user[0]))
    return is_copied(user);
  if (user.calls(Is::vector_store)) return &value == &user[0];
  return (user.is<Assignment>() && user.op() == Operator::none) ||
         user.is<Declaration, Call, Return, ExpressionStatement>();
}

/// Whether a private variable is passed by value to a function that assigns to that parameter. CLBlast, for one, hands
/// a function the vector that it is to fill and return.
bool is_passed_to_be_filled(const Access& access) {
  const Node& call = *access.operation->parent;
  if (!call.is<Call>() || !access.target->is<Reference>() || access.space != AddressSpace::private_) return false;
  const auto position = static_cast<std::size_t>(access.operation - call.children.data());
  return call.as<Call>().callee->body.any([&](const Node& node) {
    const Variable* assigned =
        node.is<Assignment>() && node.op() == Operator::none ? root_of(node[0]).variable() : nullptr;
    return assigned != nullptr && assigned->is_parameter && assigned->slot == position;
  });
}

bool is_indexed_lane(const Node& lvalue) { return lvalue.is<Subscript>() && lvalue[0].has(Type::Kind::vector); }

/// Whether a scalar is picked as a member or a lane, and so cannot be padding. A buffer's fourth lane can be, since
/// another kernel may have written it as a 3-component vector.
bool picks_named_scalar(const Access& access) {
  if (access.form != Access::Form::lvalue || access.in_union || access.type->is(Type::Kind::record)) return false;
  const Node& target = *access.target;
  const bool by_index = is_indexed_lane(target);
  if (!by_index && access.lanes.empty()) return access.in_record;
  const Type& vector = by_index ? *target[0].type : *access.type;
  const bool in_buffer = access.space != AddressSpace::private_ && access.space != AddressSpace::local;
  const bool may_be_fourth = by_index || access.lanes.front() == 3;
  const bool may_have_three_lanes = vector.length == 3 || (vector.length <= 4 && in_buffer);
  return !(may_be_fourth && may_have_three_lanes);
}

/// Whether every lane of a vector goes into a function such as dot.
bool has_lanes_combined(const Node& value) {
  const Node& user = *value.parent;
  if (user.is<BuiltinCall>()) return user.builtin().combines_lanes;
  return user.is<Unary, Binary>() && user.op() != Operator::comma && has_lanes_combined(user);
}

std::int64_t use_of(const Access& access) {
  if (access.form == Access::Form::range)
    return CLD_READ_COPY | (access.type->is(Type::Kind::record) ? CLD_READ_STRUCT : 0);
  const bool several = access.count > 1 || (access.type->is(Type::Kind::vector) && access.lanes.size() != 1);
  const bool unpadded = several ? has_lanes_combined(*access.operation) : picks_named_scalar(access);
  return (access.kind == AccessKind::load && is_copied(*access.operation) ? CLD_READ_COPY : 0) |
         (several ? CLD_READ_VECTOR : 0) | (access.type->is(Type::Kind::record) ? CLD_READ_STRUCT : 0) |
         (unpadded ? CLD_READ_UNPADDED : 0);
}

/// Whether a correct program may leave the bytes next to this store undefined, and copy them later.
bool leaves_padding(const Access& access) {
  if (access.form == Access::Form::pixel) return false;
  const auto is_padded = [](const Node& node) { return node.field() != nullptr && node.field()->owner->has_padding; };
  return !access.lanes.empty() || access.count == 3 || access.type->has_padding() || access.target->any(is_padded) ||
         is_indexed_lane(*access.target);
}

bool may_be_undefined(const Subject& subject, const Object& object) {
  if (object.variable == nullptr) return false;
  if (object.is_argument) {
    const Argument* argument = subject.argument_of(object);
    return object.space == AddressSpace::local || argument == nullptr || argument->has_undefined_bytes;
  }
  const Variable& variable = *object.variable;
  const std::uint64_t size = variable.type->layout().size;
  const Type* element = variable.type;
  while (element->is(Type::Kind::array)) element = element->element;
  return !variable.is_set_from_start() && size > 0 &&
         (object.space == AddressSpace::local ||
          (object.space == AddressSpace::private_ && !element->is(Type::Kind::opaque)));
}

bool is_all_filled(const Subject& subject, std::size_t number) {
  const auto filled = subject.proofs.filled.find(number);
  return filled != subject.proofs.filled.end() &&
         filled->second == subject.argument_of(subject.scope.objects[number])->bytes;
}

bool stays_in_defined_start(const Subject& subject, const Access& access, std::size_t number) {
  const std::uint64_t defined = defined_start_of(subject.scope.objects[number], subject.launch);
  return defined > 0 && subject.proofs.of(access).reach <= defined;
}

bool may_read_undefined(const Subject& subject, const Access& access) {
  return !only_stores(access) && !subject.proofs.of(access).initialised && !is_passed_to_be_filled(access) &&
         !(access.operation->is<Load>() && is_discarded(*access.operation));
}

/// Correct kernels set such a variable only in the work-items that the others ask.
bool is_offered_to_others(const Scope& scope, const Uses& uses, const Access& access) {
  if (access.space != AddressSpace::private_ || uses.of(access) != Use::exchanged) return false;
  const std::set<std::size_t> objects = scope.may_touch(access);
  return std::ranges::any_of(scope.accesses, [&](const Access* other) {
    return other->writes() &&
           std::ranges::any_of(scope.may_touch(*other), [&](std::size_t one) { return objects.contains(one); });
  });
}

bool checks_read(const Subject& subject, const Uses& uses, const Access& access) {
  return may_read_undefined(subject, access) && !is_offered_to_others(subject.scope, uses, access) &&
         (access.space != AddressSpace::private_ || uses.of(access) != Use::none);
}

/// The objects whose every write can be seen, and which a read or a later launch may find undefined.
std::set<std::size_t> followed_objects(const Subject& subject, const Uses& uses,
                                       std::set<protocol::SkippedCheck>& skipped) {
  constexpr std::uint64_t largest_private = 65536;
  const Scope& scope = subject.scope;
  const auto loses_origin = [&](const Access* access) { return access->writes() && scope.targets_of(*access).unknown; };
  const bool unseen_writes =
      scope.calls_unknown_function() || (scope.escaped.size() > most_escaped_objects &&
                                         std::any_of(scope.accesses.begin(), scope.accesses.end(), loses_origin));
  const bool unseen_pixels = scope.has_untraced_image_writes();
  std::set<std::size_t> followed;
  for (const Access* access : scope.accesses) {
    const AccessProof& proof = subject.proofs.of(*access);
    for (const std::size_t number : proof.offset ? scope.may_touch(*access) : std::set<std::size_t>()) {
      const Object& object = scope.objects[number];
      if (!may_be_undefined(subject, object) || is_all_filled(subject, number)) continue;
      if (may_read_undefined(subject, *access) && is_offered_to_others(scope, uses, *access))
        skipped.insert({protocol::SkippedCheck::Kind::exchanged_values});
      if (!checks_read(subject, uses, *access) && object.space != AddressSpace::global) continue;
      if (object.space == AddressSpace::private_ && object.variable->type->layout().size > largest_private) {
        skipped.insert({protocol::SkippedCheck::Kind::large_variable, object.variable->name});
      } else if (access->form == Access::Form::pixel && (unseen_pixels || !scope.locates(*access))) {
        if (access->reads()) skipped.insert({protocol::SkippedCheck::Kind::unwritten_pixels});
      } else if (unseen_writes && scope.escaped.contains(number)) {
        skipped.insert({protocol::SkippedCheck::Kind::untraced_writes});
      } else {
        followed.insert(number);
      }
    }
  }
  return followed;
}

/// Pools hand out buffers that are larger than their data. One needs no bits as long as launches keep to its start.
void settle_buffers(const Subject& subject, std::set<std::size_t>& followed, protocol::SettledBuffers& settled) {
  std::set<std::size_t> left;
  std::set<std::size_t> padded;
  for (const Access* access : subject.scope.accesses) {
    for (const std::size_t number : subject.scope.may_touch(*access)) {
      if (!subject.proofs.of(*access).offset) continue;
      if (!stays_in_defined_start(subject, *access, number)) left.insert(number);
      if (access->writes() && leaves_padding(*access)) padded.insert(number);
    }
  }
  std::erase_if(followed, [&](std::size_t number) {
    const bool is_filled = subject.proofs.filled.contains(number);
    if (!is_filled && left.contains(number)) return false;
    const Object& object = subject.scope.objects[number];
    settled[static_cast<std::uint32_t>(object.variable->slot)] = {
        is_filled ? subject.proofs.filled.at(number) : defined_start_of(object, subject.launch),
        padded.contains(number)};
    return true;
  });
}

/// Unset values are followed from one object in local memory to the next, and into it from private variables. So local
/// memory is left alone only if there can be none.
void drop_written_local_objects(const Subject& subject, const Uses& uses, std::set<std::size_t>& followed) {
  const Scope& scope = subject.scope;
  const auto may_read_unset = [&](const Access* access) {
    const auto stays_in_group = [&](std::size_t one) {
      return followed.contains(one) && scope.objects[one].space != AddressSpace::global;
    };
    const AccessProof& proof = subject.proofs.of(*access);
    const bool is_reported_at_once = access->space == AddressSpace::private_ && uses.of(*access) != Use::stored;
    return proof.offset && !proof.reads_written && !is_reported_at_once && checks_read(subject, uses, *access) &&
           std::ranges::any_of(scope.may_touch(*access), stays_in_group);
  };
  if (std::ranges::none_of(scope.accesses, may_read_unset))
    std::erase_if(followed, [&](std::size_t one) { return scope.objects[one].space == AddressSpace::local; });
}

void add_hooks(const Access& access, bool checks_read, bool deferred, AccessHooks& hooks) {
  const auto space =
      static_cast<std::int64_t>(access.space == AddressSpace::constant ? AddressSpace::global : access.space);
  if (access.operation->calls(Is::async_copy)) {
    Hook hook{
        access.writes() ? "__cld_define_copy" : "__cld_read_copy",
        {Operand::context, Operand::origin, space, Operand::address, Operand::count, Operand::step, Operand::stride}};
    if (!access.writes()) hook.operands.insert(hook.operands.begin() + 1, Operand::site);
    hooks.observers.push_back(hook);
    return;
  }
  if (checks_read) {
    hooks.observers.push_back({"__cld_read",
                               {Operand::context, Operand::site, Operand::origin, space, Operand::address,
                                Operand::bytes, Operand::stride, use_of(access) | (deferred ? CLD_READ_DEFERRED : 0)}});
  }
  // After an update, global memory stays undefined, so that the report can tell which bytes earlier commands wrote.
  if (access.writes() && (only_stores(access) || access.space != AddressSpace::global)) {
    (only_stores(access) ? hooks.stores : hooks.observers)
        .push_back({"__cld_define", {Operand::context, Operand::origin, space, Operand::address, Operand::bytes}});
  }
}

/// Follows the values of these reads into local memory, and to the stores that they can reach.
void follow_suspects(const Subject& subject, const std::set<const Node*>& reads, Insertions& insertions) {
  const Scope& scope = subject.scope;
  const Dependence dependence(
      scope, subject.proofs, [&](const Node& node) { return reads.contains(&node); }, false);
  const auto passes_on = [&](const Access& access) {
    return access.writes() && dependence.of_value(*access.operation);
  };
  std::set<std::size_t> shared;
  for (const Access* access : scope.accesses) {
    if (!subject.proofs.of(*access).offset || !passes_on(*access)) continue;
    if (access->space == AddressSpace::local) shared.merge(scope.may_touch(*access));
    if (access->space == AddressSpace::global)
      insertions.accesses[access].stores.push_back({"__cld_store_suspect", {Operand::context}});
  }
  for (const Access* access : scope.accesses) {
    const auto is_shared = [&](std::size_t object) { return shared.contains(object); };
    if (access->form == Access::Form::range || std::ranges::none_of(scope.may_touch(*access), is_shared)) continue;
    AccessHooks& hooks = insertions.accesses[access];
    if (access->reads())
      hooks.observers.push_back(
          {"__cld_take_on", {Operand::context, Operand::origin, Operand::address, Operand::bytes}});
    if (access->writes())
      hooks.stores.push_back(
          {"__cld_pass_on",
           {Operand::context, Operand::origin, Operand::address, Operand::bytes, passes_on(*access) ? 1 : 0}});
  }
  for (const std::size_t object : shared) insertions.shadows[object].has_suspect_bits = true;
  insertions.switches.insert("__CLD_SUSPECTS");
}

}  // namespace

void check_initialisation(const Subject& subject, Insertions& insertions) {
  const Uses uses(subject.scope);
  std::set<const Node*> deferred;
  std::vector<const Access*> local_loads;
  std::set<std::size_t> followed = followed_objects(subject, uses, insertions.skipped_checks);
  settle_buffers(subject, followed, insertions.settled);
  drop_written_local_objects(subject, uses, followed);
  for (const Access* access : subject.scope.accesses) {
    if (access->form == Access::Form::pixel && !subject.scope.locates(*access)) continue;
    const AccessProof& proof = subject.proofs.of(*access);
    std::set<std::size_t> objects = subject.scope.may_touch(*access);
    std::erase_if(objects, [&](std::size_t object) { return !followed.contains(object); });
    const auto is_in_start = [&](std::size_t object) { return stays_in_defined_start(subject, *access, object); };
    const bool reads = checks_read(subject, uses, *access) && !std::ranges::all_of(objects, is_in_start);
    if (objects.empty() || !proof.offset || (!reads && !access->writes())) continue;
    if (reads && access->space == AddressSpace::private_ && uses.of(*access) == Use::stored)
      deferred.insert(access->operation);
    add_hooks(*access, reads, deferred.contains(access->operation), insertions.accesses[access]);
    if (reads && access->space == AddressSpace::local && access->operation->is<Load>()) local_loads.push_back(access);
    for (const std::size_t object : objects) {
      protocol::ShadowUse& use = insertions.shadows[object];
      use.has_bits = true;
      use.leaves_padding = use.leaves_padding || (access->writes() && leaves_padding(*access));
    }
    insertions.files.insert("initialisation.cl");
  }
  if (!deferred.empty()) follow_suspects(subject, deferred, insertions);
  follow_local_copies(subject, local_loads, insertions);
}

}  // namespace cldiag::instrument
