// The part of the run that evaluates expressions.
#include <utility>

#include "instrument/analysis/hazards.hpp"
#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument::lockstep {
namespace {

std::optional<std::uint64_t> exact_size(const Type* type) {
  return type != nullptr && type->layout().exact ? std::optional(type->layout().size) : std::nullopt;
}

/// Null unless the lvalue names a variable whose value the run keeps.
const Variable* kept_variable(const Node& lvalue) {
  const Variable* variable = lvalue.variable();
  const bool is_kept = variable != nullptr && variable->is_plain() && !variable->type->is_volatile &&
                       (is_whole_number(variable->type) || variable->type->is(Type::Kind::pointer));
  return is_kept ? variable : nullptr;
}

}  // namespace

Value Run::moved(const Value& pointer, const Value& index, std::optional<std::uint64_t> stride, Operator direction) {
  if (!stride || !by_variable_.contains(pointer.object)) return {.object = pointer.object};
  spend(pointer.own || index.own ? 2 * count_ : 0);
  const Value bytes = arithmetic().apply(Operator::multiply, index, {static_cast<std::int64_t>(*stride)}, nullptr);
  Value result = arithmetic().apply(direction, pointer, bytes, nullptr);
  result.object = pointer.object;
  return result;
}

Value Run::address_of(const Node& lvalue) {
  const auto base = [&] {
    const bool is_pointer = lvalue[0].is_pointer() && (lvalue.through_pointer() || !lvalue.is<Member>());
    return is_pointer ? evaluate(lvalue[0]) : address_of(lvalue[0]);
  };
  // A kernel's parameter stands for the memory that it points to, and not for itself.
  if (lvalue.is<Reference>()) return lvalue.variable()->is_parameter ? Value{} : Value{0, nullptr, lvalue.variable()};
  if (lvalue.is<Dereference, Lanes>()) return base();
  if (lvalue.is<Subscript>()) {
    const Value array = base();
    const Value index = evaluate(lvalue[Subscript::index]);
    return moved(array, index, lvalue[0].is<Lanes>() ? std::nullopt : exact_size(lvalue.type));
  }
  if (!lvalue.is<Member>()) {
    evaluate(lvalue);
    return {};
  }
  const Field* field = lvalue.field();
  const bool is_exact = field != nullptr && field->owner->layout.exact;
  return moved(base(), {1}, is_exact ? std::optional(field->offset) : std::nullopt);
}

Value Run::operate(Operator op, const Value& a, const Value& b, const Type* operands, const Type& result) {
  if (result.is(Type::Kind::pointer)) return moved(a, b, exact_size(result.element), op);
  if (!is_whole_number(operands) || !is_whole_number(&result)) return {};
  Value computed = arithmetic().apply(op, a, b, operands);
  const std::size_t passes = a.has_slopes() || b.has_slopes() ? (computed.cut ? 32 : 4) : 1;
  spend(passes * (a.own || b.own ? count_ : 0));
  return computed;
}

Value Run::load(const Node& operation) {
  touch(operation, address_of(operation[0]));
  const Variable* variable = kept_variable(operation[0]);
  return variable != nullptr && state_.items.any() ? state_.variables[variable->slot] : Value{};
}

Value Run::modify(const Node& operation) {
  const bool steps = operation.is<Increment>();
  const Value operand = steps ? Value{1} : evaluate(operation[Assignment::value]);
  const Value before = load(operation);
  const Variable* variable = kept_variable(operation[0]);
  if (variable == nullptr || state_.items.none()) return noted(operation, {});
  Value after = operand;
  if (operation.op() != Operator::none && operation.is_pointer()) {
    after = operate(operation.op(), before, operand, nullptr, *operation.type);
  } else if (operation.op() != Operator::none) {
    const Type& type = *computed_type(operation);
    const Value result = operate(operation.op(), arithmetic().convert(before, type), operand, &type, type);
    after = type.is(Type::Kind::boolean) ? Value{} : arithmetic().convert(result, *operation.type);
  }
  state_.variables[variable->slot] = noted(operation, after);
  return steps && operation.as<Increment>().is_postfix ? before : after;
}

Value Run::choose(const Node& operation) {
  const bool is_logical = operation.is<Binary>();
  const Items sure = state_.sure;
  // The first operand of a fallback is also its result, which is left unknown.
  State others = branch(is_logical ? operation : operation[0]);
  const Value taken = is_logical ? Value{1} : operation.is<Conditional>() ? evaluate(operation[1]) : Value{};
  std::swap(state_, others);
  const Value not_taken = is_logical ? Value{0} : evaluate(operation.children.back());
  Value result = others.items.none()   ? not_taken
                 : state_.items.none() ? taken
                                       : lockstep::join(taken, others.items, not_taken, state_.items, count_);
  join(state_, std::move(others));
  meet_again(sure);
  return result;
}

Value Run::work_item_value(const Node& operation, const Value& dimension) const {
  using Is = Builtin::Kind;
  const Launch* launch = setting_.launch;
  if (launch == nullptr || !dimension.common || dimension.has_slopes() || *dimension.common < 0 ||
      *dimension.common > 2 || (!setting_.knows_groups && depends_on_groups(operation)))
    return {};
  const auto d = static_cast<std::size_t>(*dimension.common);
  const auto along = [](const std::vector<std::uint64_t>& sizes, std::size_t axis) {
    return static_cast<std::int64_t>(axis < sizes.size() ? sizes[axis] : 1);
  };
  const std::int64_t global = along(launch->global_size, d);
  const std::int64_t local = along(launch->local_size, d);
  const bool has_equal_groups = !launch->local_size.empty() && local > 0 && global % local == 0;
  Value value{.arguments = dimension.arguments};
  if (operation.calls(Is::global_size) && setting_.knows_scalars) value.common = global;
  if (operation.calls(Is::group_count) && setting_.knows_scalars && has_equal_groups) value.common = global / local;
  if (operation.calls(Is::local_size) && has_equal_groups) value.common = local;
  const auto offset = static_cast<std::int64_t>(d < launch->global_offset.size() ? launch->global_offset[d] : 0);
  if (operation.calls(Is::global_offset) && setting_.knows_scalars) value.common = offset;
  if (operation.calls(Is::group_id) && is_whole_launch()) value.common = block_.first.at(d);
  if (operation.builtin().is(Is::group_id, Is::global_id) && block_.count.at(d) > 1)
    value.slopes.at(d) = operation.calls(Is::group_id) ? 1 : local;
  const bool is_global_id = operation.calls(Is::global_id) && is_whole_launch();
  if (!is_global_id && (!operation.calls(Is::local_id) || setting_.space == AddressSpace::private_)) return value;
  std::int64_t step = 1;
  for (std::size_t axis = 0; axis < d; ++axis) step *= along(launch->local_size, axis);
  std::vector<std::int64_t> ids(count_);
  for (std::size_t item = 0; item < count_; ++item)
    ids[item] =
        static_cast<std::int64_t>(item) / step % local + (is_global_id ? offset + block_.first.at(d) * local : 0);
  value.own = std::make_shared<const std::vector<std::int64_t>>(std::move(ids));
  return value;
}

Value Run::builtin(const Node& operation) {
  using Is = Builtin::Kind;
  const Builtin& builtin = operation.builtin();
  std::vector<Value> arguments;
  for (const Node& argument : operation.children) arguments.push_back(evaluate(argument));
  if (state_.items.none()) return {};
  if (const auto found = accesses_.find(&operation); found != accesses_.end()) {
    const std::optional<std::uint64_t> size = exact_size(found->second->type);
    const std::size_t last = arguments.size() - 1;
    touch(operation,
          builtin.is(Is::vector_load, Is::vector_store)
              ? moved(arguments[last], arguments[last - 1], size ? std::optional(*size * builtin.step) : size)
              : arguments[builtin.is(Is::second_result) ? last : 0]);
  }
  if (builtin.is(Is::barrier) && setting_.space != AddressSpace::private_ && setting_.knows_groups)
    pass_barrier(operation);
  if (!operation.has(Type::Kind::integer) || arguments.empty()) return {};
  spend(count_);
  if (builtin.asks_about_range())
    return arithmetic().convert(work_item_value(operation, arguments[0]), *operation.type);
  return builtin.is_integer_function() ? arithmetic().call(builtin.kind, arguments, *operation.type) : Value{};
}

Value Run::noted(const Node& operation, Value result) {
  if (!result.is_known()) doubts_.operations.insert(&operation);
  if (result.arguments != 0) doubts_.scalars_of_operations[&operation] |= result.arguments;
  return result;
}

Value Run::evaluate(const Node& node) {
  spend(8);
  if (state_.items.none()) return {};
  return node.is<Binary, Unary>() ? noted(node, result_of(node)) : result_of(node);
}

Value Run::result_of(const Node& node) {
  if (node.is<Load>()) return load(node);
  if (node.is<Conversion>()) {
    const Value operand = evaluate(node[0]);
    spend(operand.own ? count_ : 0);
    if (node.is_pointer()) return node[0].is_pointer() ? operand : Value{};
    return is_whole_number(node[0].type) ? arithmetic().convert(operand, *node.type) : Value{};
  }
  if (node.is<Constant>()) return arithmetic().convert({node.literal()}, *node.type);
  if (node.modifies()) return modify(node);
  if (node.is<Decay, AddressOf>()) return address_of(node[0]);
  if (node.is<BuiltinCall>()) return builtin(node);
  if (node.is_branch() && !node[0].has(Type::Kind::vector) && !(node.is<Binary>() && node.has(Type::Kind::vector)))
    return choose(node);
  if (node.is_selection() || node.is<StatementExpression>()) {
    node.is_selection() ? void(address_of(node)) : execute(node[0]);
    return {};
  }
  std::vector<Value> operands;
  for (const Node& child : node.children) operands.push_back(evaluate(child));
  if (node.is<Call>()) return call(*node.as<Call>().callee, std::move(operands), stands_alone(node));
  if (const std::optional<std::uint64_t> size =
          node.is<SizeOf>() ? exact_size(node.as<SizeOf>().measured) : std::nullopt)
    return {static_cast<std::int64_t>(*size)};
  if (node.op() == Operator::negate) return operate(Operator::subtract, {0}, operands[0], node[0].type, *node.type);
  if (node.op() == Operator::logical_not) return operate(Operator::equal, operands[0], {0}, node[0].type, *node.type);
  if (!node.is<Binary>() || is_logical(node.op())) return {};
  if (node.op() == Operator::comma) return operands[1];
  const bool swaps = node.is_pointer() && !node[0].is_pointer();
  return operate(node.op(), operands[swaps ? 1 : 0], operands[swaps ? 0 : 1], node[0].type, *node.type);
}

}  // namespace cldiag::instrument::lockstep
