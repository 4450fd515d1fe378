#include "instrument/model/model.hpp"

#include <algorithm>

#include "cldiag/base/text.hpp"
#include "instrument/model/unsupported.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

/// One step from an lvalue toward what holds it. Null at a variable, a temporary or a pointer.
const Node* holder_of(const Node& lvalue) {
  if (!lvalue.is_selection()) return nullptr;
  return lvalue[0].is<Decay>()                                                          ? &lvalue[0][0]
         : lvalue[0].is_pointer() && (lvalue.through_pointer() || !lvalue.is<Member>()) ? nullptr
                                                                                        : &lvalue[0];
}

void mark(const Node& lvalue, bool Variable::*flag) {
  const Node& root = root_of(lvalue);
  if (root.is<Reference>()) const_cast<Variable*>(root.variable())->*flag = true;
}

void link(Node& node, Function& function) {
  const bool passes_pointer =
      std::any_of(node.children.begin(), node.children.end(), [](const Node& one) { return one.is_pointer(); });
  node.has_effects = node.modifies() || node.is<Call, StatementExpression>() ||
                     (node.is<BuiltinCall>() &&
                      (node.builtin().has_effects() || (node.calls(Builtin::Kind::other) && passes_pointer)));
  for (Node& child : node.children) {
    child.parent = &node;
    link(child, function);
    node.has_effects = node.has_effects || child.has_effects;
  }
  if (node.is<Declaration>()) const_cast<Variable*>(node.as<Declaration>().variable)->declaration = &node;
  if (node.is<AddressOf, Decay>()) mark(node[0], &Variable::address_taken);
  if (node.modifies()) mark(node[0], &Variable::modified);
  if (node.is<Call>()) function.calls.push_back(&node);
  if (is_collective(node)) function.collectives.push_back(&node);
}

bool is_irregular(const Node& node) {
  if (node.is<Label, Goto>()) return true;
  if (node.is<StatementExpression>()) return node.any([](const Node& inner) { return inner.is_exit(); });
  if (!node.is<CaseLabel>()) return false;
  const Node* around = node.parent;
  while (around->is<CaseLabel>()) around = around->parent;
  if (around->is<Block>() && around->parent != nullptr) around = around->parent;
  return !around->is<Switch>();
}

bool can_be_jumped_into(const Node& statement, bool by_case) {
  if (statement.is<Label>() || (by_case && statement.is<CaseLabel>())) return true;
  return std::ranges::any_of(statement.children, [&](const Node& child) {
    return child.is_statement() && can_be_jumped_into(child, by_case && !statement.is<Switch>());
  });
}

void mark_skipped_initialisers(const Node& block) {
  if (!block.is<Block>()) return;
  bool has_entry = false;
  for (auto statement = block.children.rbegin(); statement != block.children.rend(); ++statement) {
    has_entry = has_entry || can_be_jumped_into(*statement, true);
    if (!has_entry || !statement->is<Declarations>()) continue;
    for (const Node& declaration : statement->children)
      const_cast<Variable*>(declaration.as<Declaration>().variable)->can_skip_initialiser =
          !declaration.children.empty();
  }
}

bool is_computed_string(const Node& value) {
  if (!value.is_pointer() || value.type->element->name != "char") return false;
  if (value.is<Conditional>()) return is_computed_string(value[1]) || is_computed_string(value[2]);
  if (value.is<Conversion>()) return is_computed_string(value[0]);
  return !value.is<Decay>() || (!value[0].is<StringLiteral, FunctionName>());
}

/// How many elements the pointer evidently leads to.
std::int64_t evident_length(const Node& pointer) {
  const Node& written = pointer.as_written();
  if (!written.is<Decay, AddressOf>()) return 0;
  const Node& target = written[0];
  if (target.is<Reference>()) return written.is<Decay>() ? static_cast<std::int64_t>(target.type->length) : 1;
  const std::int64_t index = target.is<Subscript>() ? target[1].literal().value_or(-1) : -1;
  return index < 0 || written.is<Decay>() ? 0 : evident_length(target[0]) - index;
}

/// The checks cannot take the address of an event on every driver, so only constants are judged.
bool may_overrun_events(const Node& node) {
  const auto fits = [](const Node& number, std::int64_t limit) {
    const std::int64_t value = number.literal().value_or(-1);
    return value >= 0 && value <= limit;
  };
  if (node.calls(Builtin::Kind::wait_for_copies)) return !fits(node[0], evident_length(node[1]));
  if (!node.has(Type::Kind::opaque) || node.type->name != "event_t") return false;
  if (node.is<Dereference>()) return evident_length(node[0]) < 1;
  return node.is<Subscript>() && !fits(node[1], evident_length(node[0]) - 1);
}

/// `int x = x;` is a way to silence a warning, and an initialiser may also assign to its variable first.
bool is_in_own_initialiser(const Node& load, const Node& root) {
  const Node* declaration = root.is<Reference>() ? root.variable()->declaration : nullptr;
  const Node* around = &load;
  while (around != nullptr && around != declaration) around = around->parent;
  return around != nullptr && load.parent != declaration && !declaration->any([&](const Node& node) {
    const bool may_set = node.modifies() || node.is<AddressOf>() || (node.is<Decay>() && !node.parent->is<Subscript>());
    return may_set && root_of(node[0]).variable() == root.variable();
  });
}

/// Finds the accesses that a function's nodes make.
class AccessFinder {
 public:
  explicit AccessFinder(Function& function) : function_(function) {}

  void visit(const Node& node) {
    if (node.is<Load>()) add_lvalue(node, AccessKind::load);
    if (node.modifies())
      add_lvalue(node, node.is<Assignment>() && node.op() == Operator::none ? AccessKind::store : AccessKind::update);
    if (node.is<BuiltinCall>()) add_builtin(node);
    if (may_overrun_events(node)) function_.skipped_checks.insert({protocol::SkippedCheck::Kind::event_lists});
    if (node.is<Subscript>() && node[0].has(Type::Kind::vector) && !is_addressable(node[0])) {
      const Type* lane = node.type;
      function_.accesses.push_back(
          {Access::Form::lane, AccessKind::load, &function_, &node, &node, AddressSpace::private_, lane});
      function_.accesses.back().member_subscripts = {{&node}};
    }
  }

 private:
  static bool is_addressable(const Node& vector) {
    if (vector.is<Member>()) return vector.through_pointer() || is_addressable(vector[0]);
    return vector.is<Reference, Dereference, Subscript>();
  }

  /// An array with room for one element at most stands for one of any length, if it ends a union's member or what
  /// a pointer leads to.
  static bool is_open_ended(const Node& array) {
    if (array.type->length > 1) return false;
    for (const Node* step = &array; step != nullptr; step = holder_of(*step)) {
      const Record* owner = step->field() != nullptr ? step->field()->owner : nullptr;
      if (owner != nullptr && owner->is_union) return true;
      if (owner != nullptr && step->field() != &owner->fields.back()) return false;
    }
    return root_of(array).is_pointer();
  }

  /// In a union, programs also index a short array to reach the rest of a longer member.
  static bool has_own_bounds(const Node& array) {
    if (!array.is<Member>() || array.field() == nullptr || array.type->length == 0 || is_open_ended(array))
      return false;
    const Record& owner = *array.field()->owner;
    return !owner.is_union || (owner.layout.exact && owner.layout.size == array.type->layout().size);
  }

  static void find_member_subscripts(Access& access, const Node& lvalue) {
    std::vector<const Node*> subscripts;
    for (const Node* step = &lvalue; step != nullptr; step = holder_of(*step)) {
      if (step->is<Subscript>() && (*step)[0].has(Type::Kind::vector)) {
        access.member_subscripts.push_back({step});
      } else if (step->is<Subscript>()) {
        subscripts.insert(subscripts.begin(), step);
      } else {
        if (!subscripts.empty() && has_own_bounds(*step)) access.member_subscripts.push_back(subscripts);
        subscripts.clear();
      }
    }
  }

  static void follow_path(Access& access) {
    find_member_subscripts(access, *access.target);
    for (const Node* step = access.target; step != nullptr; step = holder_of(*step)) {
      access.packed = access.packed || (step->field() != nullptr && step->field()->packed);
      access.in_record = access.in_record || step->field() != nullptr;
      access.in_union = access.in_union || (step->field() != nullptr && step->field()->owner->is_union);
    }
  }

  void add_lvalue(const Node& operation, AccessKind kind) {
    Access access{Access::Form::lvalue, kind, &function_, &operation, &operation[0]};
    if (access.target->is<Subscript>() && (*access.target)[0].is<Lanes>()) access.target = &(*access.target)[0];
    for (; access.target->is<Lanes>(); access.target = &(*access.target)[0]) {
      const std::vector<int>& picked = access.target->as<Lanes>().picked;
      if (access.lanes.empty()) {
        access.lanes = picked;
      } else {
        for (int& lane : access.lanes) lane = picked.at(lane);
      }
      if (access.target->through_pointer()) break;
    }
    const Node& target = *access.target;
    const Node& root = root_of(target);
    access.type = target.is<Lanes>() ? target[0].type->element : target.type;
    access.space = access.type->space == AddressSpace::none ? AddressSpace::private_ : access.type->space;
    if (root.is_pointer() && &root != &target) access.space = pointee_space(root);
    follow_path(access);
    access.alignment = access.packed ? 1 : access.type->least_alignment();
    // A private variable that is used by name, and that has a value from the start, leaves nothing to check.
    const bool indexed =
        target.any([](const Node& node) { return node.is<Subscript, Dereference>() || node.through_pointer(); });
    access.in_own_initialiser = kind == AccessKind::load && is_in_own_initialiser(operation, root);
    const bool settled = !root.is<Reference>() || (root.variable()->is_set_from_start() && !access.in_own_initialiser);
    const bool shared = access.space == AddressSpace::global || access.space == AddressSpace::local;
    if (access.type->is(Type::Kind::opaque) || (!indexed && settled && !shared)) return;
    if (!root.is<Reference>() && !root.is_pointer() && !target.any([](const Node& node) { return node.is<Decay>(); }))
      return;
    function_.accesses.push_back(std::move(access));
  }

  Access& add_pointer(const Node& call, std::size_t argument, AccessKind kind,
                      Access::Form form = Access::Form::pointer) {
    const Node& pointer = call[argument].as_written();
    if (!pointer.is_pointer()) throw Unsupported(SkipReason::Kind::unknown_syntax, "a call of " + call.builtin().name);
    const Type* element = pointer.type->element;
    return function_.accesses.emplace_back(Access{form, kind, &function_, &call, &pointer, pointee_space(pointer),
                                                  element, 1, element->least_alignment()});
  }

  /// For a function that touches just the one element.
  void add_element(const Node& call, std::size_t argument, AccessKind kind) {
    Access& access = add_pointer(call, argument, kind);
    if (access.target->is<AddressOf>()) find_member_subscripts(access, (*access.target)[0]);
  }

  void add_pixel(const Node& call) {
    const bool writes = call.calls(Builtin::Kind::image_write);
    const std::size_t coordinates = sampler_of(call) != nullptr ? 2 : 1;
    // Further arguments pick a level of detail or a sample. PoCL has no get_image_width for an image over a buffer.
    if (call.children.size() != coordinates + (writes ? 2 : 1) || call[0].has_effects || !is_image(*call[0].type) ||
        call[0].type->name == "image1d_buffer_t") {
      function_.skipped_checks.insert({protocol::SkippedCheck::Kind::images});
      return;
    }
    function_.accesses.push_back({Access::Form::pixel, writes ? AccessKind::store : AccessKind::load, &function_, &call,
                                  &call[coordinates], AddressSpace::global, call[coordinates].type});
  }

  void add_builtin(const Node& call) {
    using Is = Builtin::Kind;
    const Builtin& builtin = call.builtin();
    const std::size_t last = call.children.size() - 1;
    switch (builtin.kind) {
      case Is::vector_load:
      case Is::vector_store: {
        Access& access =
            add_pointer(call, last, builtin.kind == Is::vector_load ? AccessKind::load : AccessKind::store);
        access.count = builtin.width;
        access.alignment *= builtin.aligned ? builtin.step : 1;
        break;
      }
      case Is::compare_exchange:
        if (call[1].is_pointer()) add_pointer(call, 1, AccessKind::update);
        [[fallthrough]];
      case Is::atomic:
      case Is::atomic_load:
      case Is::atomic_store:
      case Is::atomic_exchange:
        add_element(call, 0, AccessKind::atomic);
        break;
      case Is::second_result:
        add_element(call, last, AccessKind::store);
        break;
      case Is::async_copy:
      case Is::copy_memory:
        add_pointer(call, 1, AccessKind::load, Access::Form::range).alignment = 1;
        [[fallthrough]];
      case Is::set_memory:
        add_pointer(call, 0, AccessKind::store, Access::Form::range).alignment = 1;
        break;
      case Is::image_read:
      case Is::image_write:
        add_pixel(call);
        break;
      case Is::print:
        if (std::ranges::any_of(call.children, is_computed_string))
          function_.skipped_checks.insert({protocol::SkippedCheck::Kind::printed_strings});
        break;
      case Is::other:
        if (std::any_of(call.children.begin(), call.children.end(),
                        [](const Node& argument) { return argument.is_pointer(); }))
          function_.skipped_checks.insert({protocol::SkippedCheck::Kind::unknown_function, builtin.name});
        break;
      default:
        break;
    }
  }

  Function& function_;
};

}  // namespace

const Node& root_of(const Node& lvalue) {
  if (const Node* holder = holder_of(lvalue)) return root_of(*holder);
  const bool through = lvalue.is<Subscript, Dereference>() || lvalue.through_pointer();
  return through ? lvalue[0] : lvalue;
}

bool is_discarded(const Node& value) {
  const Node& user = *value.parent;
  if (user.is<ExpressionStatement>()) {
    const Node* around = user.parent->parent;
    return around == nullptr || !around->is<StatementExpression>() || is_discarded(*around);
  }
  if (user.is<Conditional>()) return &value != &user[0] && is_discarded(user);
  if (user.is<Binary>() && user.op() == Operator::comma) return &value == &user[0] || is_discarded(user);
  return (user.is<Loop>() && &value == &user[2]) || (user.is<Conversion>() && user.has(Type::Kind::nothing));
}

bool uses_sub_group(const Node& node) { return node.is<BuiltinCall>() && node.builtin().uses_sub_group; }

bool is_collective(const Node& node) { return node.is<BuiltinCall>() && node.builtin().is_collective(); }

bool depends_on_groups(const Node& node) {
  using Is = Builtin::Kind;
  if (!node.is<BuiltinCall>()) return false;
  const Builtin& builtin = node.builtin();
  return builtin.is_collective() || builtin.uses_sub_group ||
         builtin.is(Is::local_id, Is::group_id, Is::local_size, Is::local_size_as_enqueued, Is::group_count) ||
         (builtin.is(Is::per_work_item, Is::other) && builtin.varies);
}

std::optional<std::int64_t> sampler_flags(const Node& sampler) {
  if (sampler.is<Reference>()) return sampler.variable()->sampler_flags;
  return sampler.is<Conversion>() ? sampler.as<Conversion>().sampler_flags : sampler.literal();
}

std::vector<std::uint32_t> sampler_parameters(const Function& kernel) {
  std::vector<std::uint32_t> samplers;
  for (std::uint32_t i = 0; i < kernel.parameter_count && samplers.size() < CLD_SAMPLERS; ++i) {
    if (kernel.variables[i].type->name == "sampler_t") samplers.push_back(i);
  }
  return samplers;
}

const Node* sampler_of(const Node& call) {
  return call.children.size() > 2 && call[1].type->name == "sampler_t" ? &call[1] : nullptr;
}

AddressSpace pointee_space(const Node& pointer) {
  const AddressSpace space = pointer.type->element->space;
  if (space == AddressSpace::none && pointer.type->element->is(Type::Kind::other))
    throw Unsupported(SkipReason::Kind::unknown_syntax, "a pointer's type");
  return space == AddressSpace::none ? AddressSpace::private_ : space;
}

void survey(Function& function) {
  link(function.body, function);
  function.has_jumps = function.body.any(is_irregular);
  function.body.walk(mark_skipped_initialisers);
  AccessFinder finder(function);
  function.body.walk([&](const Node& node) { finder.visit(node); });
}

const Function* Model::kernel(const std::string& name) const {
  const auto found = std::find_if(functions.begin(), functions.end(),
                                  [&](const Function& one) { return one.is_kernel && one.name == name; });
  return found == functions.end() ? nullptr : &*found;
}

}  // namespace cldiag::instrument
