// The part of the interpreter that evaluates expressions, and records what it finds out about each access.
#include <algorithm>
#include <utility>

#include "instrument/analysis/interpreter.hpp"

namespace cldiag::instrument {
namespace {

Range size_of(const Type* type) {
  const Layout layout = type->layout();
  return layout.exact ? Range::exactly(static_cast<std::int64_t>(layout.size)) : Range{};
}

Value start_of(const Type* object) {
  const Layout layout = object->layout();
  if (!layout.exact) return {};
  return {Range::exactly(0), static_cast<std::int64_t>(layout.size), static_cast<std::int64_t>(layout.alignment)};
}

Value moved(Value pointer, const Range& index, const Range& stride, Operator direction = Operator::add) {
  pointer.range = apply(direction, pointer.range, apply(Operator::multiply, index, stride, nullptr), nullptr);
  return pointer.range.is_bounded() && pointer.object_size >= 0 ? pointer : Value{};
}

Value with_wrap_of(const Value& a, const Value& b, Value result) {
  result.wrap = a.wrap.operation != nullptr ? a.wrap : b.wrap;
  return result;
}

/// Whether the launch, and not the type alone, limits the value.
bool is_narrow(const Range& range) { return range.is_bounded() && range.high - range.low < std::int64_t{1} << 31; }

bool is_cut_to_signed(const Node& value, const Node& user) {
  return value.has(Type::Kind::integer) && !value.type->is_signed && user.is<Conversion>() &&
         user.has(Type::Kind::integer) && user.type->is_signed &&
         user.type->own_layout.size <= value.type->own_layout.size;
}

bool names_plain_variable(const Node& lvalue) { return lvalue.is<Reference>() && lvalue.variable()->is_plain(); }

}  // namespace

void Interpreter::record(const Access& access, const Value& address, const Range& bytes, bool inside_members) {
  if (peeking_ > 0) return;
  AccessProof& proof = proofs_.accesses.at(&access);
  const Range& offset = address.range;
  const bool known = address.object_size >= 0 && offset.is_bounded() && bytes.is_bounded();
  const auto alignment = static_cast<std::int64_t>(access.alignment);
  const bool in_bounds = access.form == Access::Form::lane ||
                         (known && offset.low >= 0 && offset.high + bytes.high <= address.object_size);
  proof.in_bounds = proof.in_bounds && in_bounds;
  proof.aligned =
      proof.aligned &&
      (alignment <= 1 || (known && address.object_alignment % alignment == 0 && offset.step % alignment == 0));
  proof.inside_members = proof.inside_members && inside_members;
  proof.reach = std::max(proof.reach,
                         known && offset.low >= 0 ? static_cast<std::uint64_t>(offset.high + bytes.high) : UINT64_MAX);
  proof.initialised = proof.initialised && address.initialised;
  const Range seen = known ? offset : Range{};
  proof.offset = proof.offset ? unite(*proof.offset, seen) : seen;
  if (address.wrap.operation != nullptr) proof.wrap = address.wrap;
  if (known) deciding_ |= offset.arguments | bytes.arguments;
}

Value Interpreter::address_of(const Node& lvalue, bool& inside_members) {
  const auto base = [&] {
    if (lvalue[0].is<Decay>()) return address_of(lvalue[0][0], inside_members);
    return lvalue[0].is_pointer() && (lvalue.through_pointer() || !lvalue.is<Member>())
               ? evaluate(lvalue[0])
               : address_of(lvalue[0], inside_members);
  };
  if (lvalue.is<Reference, StringLiteral>()) return start_of(lvalue.type);
  if (lvalue.is<Dereference, Lanes>()) return base();
  if (lvalue.is<Subscript>()) return element_of(base(), lvalue, inside_members);
  if (!lvalue.is<Member>()) {
    evaluate(lvalue);
    return lvalue.is<CompoundLiteral>() ? start_of(lvalue.type) : Value{};
  }
  const Value record = base();
  const Field* field = lvalue.field();
  if (field == nullptr || !field->owner->layout.exact) return with_wrap_of(record, {}, {});
  return with_wrap_of(record, {},
                      moved(record, Range::exactly(static_cast<std::int64_t>(field->offset)), Range::exactly(1)));
}

Value Interpreter::element_of(const Value& array, const Node& subscript, bool& inside_members) {
  const Node& base = subscript[Subscript::base];
  const Value index_value = evaluate(subscript[Subscript::index]);
  const Range& index = index_value.range;
  const Type* whole = base.is<Decay>() ? base[0].type : base.type;
  const bool inside = index.low >= 0 && index.high < static_cast<std::int64_t>(whole->length);
  if (!base.is_pointer() || base.is<Decay>()) inside_members = inside_members && inside;
  if (inside && peeking_ == 0) deciding_ |= index.arguments;
  if (const auto lane = accesses_.find(&subscript); lane != accesses_.end()) record(*lane->second, {}, {}, inside);
  return base.is<Lanes>() ? array : with_wrap_of(index_value, array, moved(array, index, size_of(subscript.type)));
}

Value Interpreter::read_variable(const Variable& variable) {
  constexpr int deepest = 3;
  const bool fixed = variable.is_plain() && !variable.modified;
  const bool own = variable.is_plain() && variable.function == &frame_->function;
  if (!own || variable.type->is_volatile || (!fixed && (definition_depth_ > 0 || frame_->function.has_jumps)))
    return {Range::of(variable.type), -1, 1,
            !own || (!frame_->function.has_jumps && state().variables[variable.slot].initialised)};
  Value value = state().variables[variable.slot];
  if (frame_->function.has_jumps && !variable.is_parameter) return {Range::of(variable.type), -1, 1, false};
  // A condition that came after `i = y * n + x` narrows i through x and y.
  const Node* definition = variable.declaration != nullptr && !variable.declaration->children.empty()
                               ? &(*variable.declaration)[0]
                               : nullptr;
  if (fixed && definition != nullptr && !definition->has_effects && state().narrowed && definition_depth_ < deepest &&
      variable.type->is(Type::Kind::integer) && !value.range.is_single()) {
    ++definition_depth_;
    const Range narrower = narrow(value.range, peek(*definition));
    --definition_depth_;
    if (!narrower.is_empty()) value.range = narrower;
  }
  return value;
}

Value Interpreter::load(const Node& operation) {
  bool inside_members = true;
  Value address = address_of(operation[0], inside_members);
  const Node& root = root_of(operation[0]);
  const Value whole = root.is<Reference>() ? read_variable(*root.variable()) : Value{};
  address.initialised = names_plain_variable(root) && whole.initialised;
  if (const auto found = accesses_.find(&operation); found != accesses_.end())
    record(*found->second, address, size_of(found->second->type), inside_members);
  if (!operation[0].is<Reference>()) return {Range::of(operation.type)};
  return {whole.range, whole.object_size, whole.object_alignment, true, whole.wrap};
}

Value Interpreter::arithmetic(Operator op, const Value& a, const Value& b, const Type* a_type, const Type* b_type,
                              const Type* result) const {
  if (result->is(Type::Kind::pointer)) {
    const bool first = a_type->is(Type::Kind::pointer);
    return moved(first ? a : b, (first ? b : a).range, size_of(result->element), op);
  }
  const auto is_whole = [](const Type* type) {
    return type == nullptr || type->is(Type::Kind::integer) || type->is(Type::Kind::boolean);
  };
  if (!is_whole(a_type) || !is_whole(b_type) || !is_whole(result)) return {Range::of(result)};
  return {convert(apply(op, a.range, b.range, result), result)};
}

void Interpreter::record_operation(const Node& operation, const Range& a, const Range& b, const Type* type) {
  if (peeking_ > 0) return;
  const Operator op = operation.op() == Operator::negate ? Operator::subtract : operation.op();
  const bool divides = op == Operator::divide || op == Operator::remainder;
  const bool is_defined =
      type->is(Type::Kind::integer) && (divides ? b.low > 0 || b.high < -1 : apply(op, a, b, type).fits(type));
  if (!is_defined) proofs_.doubtful_operations.insert(&operation);
  if (is_defined) operations_[&operation] |= (divides ? 0 : a.arguments) | b.arguments;
}

Value Interpreter::modify(const Node& operation) {
  const bool steps = operation.is<Increment>();
  const Value operand = steps ? Value{Range::exactly(1)} : evaluate(operation[1]);
  const Value before = load(operation);
  Value after = operand;
  if (operation.op() != Operator::none) {
    const Type* type = steps || operation.is_pointer() ? operation.type : operation.as<Assignment>().computes_in;
    const Value left = operation.is_pointer() ? before : Value{convert(before.range, type)};
    record_operation(operation, left.range, operand.range, type);
    after = arithmetic(operation.op(), left, operand, type, steps ? nullptr : operation[1].type, type);
    if (!operation.is_pointer()) after.range = convert(after.range, operation.type);
  }
  if (names_plain_variable(operation[0])) state().variables[operation[0].variable()->slot] = after;
  return steps && operation.as<Increment>().is_postfix ? before : after;
}

Value Interpreter::conditional(const Node& operation) {
  if (operation[0].has(Type::Kind::vector)) {
    for (const Node& operand : operation.children) evaluate(operand);
    return {};
  }
  // While it only peeks, a branch that is ruled out must not narrow the caller's state.
  const State before = peeking_ > 0 ? state() : State{};
  Branches branches = branch(operation.is<Binary, Unary>() ? operation : operation[0]);
  std::optional<Value> result;
  for (const std::size_t side : {1U, 2U}) {
    State& own = side == 1 ? branches.taken : branches.not_taken;
    if (!own.reachable) continue;
    std::swap(state(), own);
    const Value value =
        operation.is<Conditional>() ? evaluate(operation[side]) : Value{Range::exactly(side == 1 ? 1 : 0)};
    std::swap(state(), own);
    result = result ? unite(*result, value) : value;
  }
  state() = peeking_ > 0 || !result ? before : unite(std::move(branches.taken), branches.not_taken);
  return result.value_or(Value{});
}

Value Interpreter::binary(const Node& operation) {
  const bool scalar = !operation.has(Type::Kind::vector);
  if ((is_comparison(operation.op()) || is_logical(operation.op())) && scalar) return conditional(operation);
  const Value a = evaluate(operation[0]);
  const Value b = evaluate(operation[1]);
  if (operation.op() == Operator::comma) return b;
  record_operation(operation, a.range, b.range, operation.type);
  Value result = arithmetic(operation.op(), a, b, operation[0].type, operation[1].type, operation.type);
  const Operator op = operation.op();
  // In `int x = get_global_id(0) - 1`, the conversion undoes the wrap.
  if (const Node& user = *operation.parent; op == Operator::subtract && is_cut_to_signed(operation, user)) {
    if (const Range exact = apply(op, a.range, b.range, operation.type); exact.fits(user.type)) result.range = exact;
  }
  const bool grows = op == Operator::multiply || op == Operator::add || op == Operator::shift_left;
  // A hash wraps on purpose, and is then cut down to a range.
  if (!grows && op != Operator::subtract && op != Operator::divide) return result;
  result = with_wrap_of(a, b, result);
  if (grows && operation.has(Type::Kind::integer) && operation.type->own_layout.size == 4 && is_narrow(a.range) &&
      is_narrow(b.range)) {
    const Range exact = apply(operation.op(), a.range, b.range, operation.type);
    if (exact.is_bounded() && exact.high > Range::of(operation.type).high)
      result.wrap = {&operation, &frame_->function, exact.high};
  }
  return result;
}

Value Interpreter::converted(const Node& conversion) {
  const Node& from = conversion[0];
  const Value operand = evaluate(from);
  if (conversion.is_pointer()) return from.is_pointer() ? operand : Value{};
  const bool whole = from.has(Type::Kind::integer) || from.has(Type::Kind::boolean);
  return with_wrap_of(operand, {}, {whole ? convert(operand.range, conversion.type) : Range::of(conversion.type)});
}

void Interpreter::evaluate_operands(const Node& node) {
  // The second operand of a fallback may not run.
  const State before = node.is<Fallback>() ? state() : State{};
  for (const Node& child : node.children) evaluate(child);
  if (!before.reachable) return;
  node.walk([&](const Node& part) {
    if (!part.modifies() || !names_plain_variable(part[0])) return;
    const std::size_t slot = part[0].variable()->slot;
    state().variables[slot] = {Range::of(part.type), -1, 1, before.variables[slot].initialised};
  });
}

Value Interpreter::evaluate(const Node& node) {
  spend(1);
  bool unused = true;
  if (node.is<Load>()) return load(node);
  if (node.is<Conversion>()) return converted(node);
  if (node.is<Binary>()) return binary(node);
  if (node.is<Constant>() && node.literal()) return {convert(Range::exactly(*node.literal()), node.type)};
  if (node.is<SizeOf>() && node.as<SizeOf>().measured != nullptr)
    return {convert(size_of(node.as<SizeOf>().measured), node.type)};
  if (node.modifies()) return modify(node);
  if (node.is<Decay, AddressOf>()) return address_of(node[0], unused);
  if (node.is<Conditional>() || (node.op() == Operator::logical_not && !node.has(Type::Kind::vector)))
    return conditional(node);
  if (node.op() == Operator::negate) {
    const Value operand = evaluate(node[0]);
    record_operation(node, Range::exactly(0), operand.range, node.type);
    return arithmetic(Operator::subtract, {Range::exactly(0)}, operand, node.type, node.type, node.type);
  }
  if (node.is<BuiltinCall>()) return builtin(node);
  if (node.is<Call>()) {
    std::vector<Value> arguments;
    for (const Node& argument : node.children) arguments.push_back(evaluate(argument));
    return call(*node.as<Call>().callee, std::move(arguments));
  }
  if (node.is_selection()) {
    address_of(node, unused);
  } else if (node.is<StatementExpression>()) {
    execute(node[0]);
  } else {
    evaluate_operands(node);
  }
  return {Range::of(node.type)};
}

}  // namespace cldiag::instrument
