// The part of the interpreter that learns from conditions.
#include <utility>

#include "instrument/analysis/interpreter.hpp"

namespace cldiag::instrument {
namespace {

bool is_integer(const Node& node) { return node.has(Type::Kind::integer) || node.has(Type::Kind::boolean); }

}  // namespace

Range Interpreter::peek(const Node& expression) {
  ++peeking_;
  const Range range = evaluate(expression).range;
  --peeking_;
  return range;
}

void Interpreter::narrow_to(const Node& expression, const Range& range, State& narrowed) {
  if (expression.is<Load>() && expression[0].is<Reference>() && expression[0].variable()->is_plain()) {
    Range& known = narrowed.variables[expression[0].variable()->slot].range;
    known = narrow(known, range);
    narrowed.narrowed = true;
  } else if (expression.is<Conversion>() && is_integer(expression[0]) && expression.has(Type::Kind::integer)) {
    // A conversion that does not shorten keeps distinct values distinct, and small ones as they are.
    const bool keeps = expression.type->own_layout.size >= expression[0].type->own_layout.size && range.low >= 0 &&
                       range.fits(expression[0].type);
    const Range before = peek(expression[0]);
    Range limit = range;
    limit.arguments |= keeps ? 0 : before.arguments;
    if (keeps || before.fits(expression.type)) narrow_to(expression[0], limit, narrowed);
  } else if (expression.is<Binary>() && (expression.op() == Operator::add || expression.op() == Operator::subtract) &&
             is_integer(expression[0])) {
    const Range left = peek(expression[0]);
    const Range right = peek(expression[1]);
    if (!apply(expression.op(), left, right, expression.type).fits(expression.type)) return;
    const bool adds = expression.op() == Operator::add;
    narrow_to(expression[0], apply(adds ? Operator::subtract : Operator::add, range, right, expression.type), narrowed);
    if (adds) narrow_to(expression[1], apply(Operator::subtract, range, left, expression.type), narrowed);
  } else if (expression.is<BuiltinCall>() && expression.builtin().gives_id()) {
    const Range dimension = peek(expression[0]);
    if (!dimension.is_single() || dimension.low < 0 || dimension.low > 2 || dimension.arguments != 0) return;
    Range& limit = narrowed.id_limits.at(id_limit(expression.builtin(), dimension.low));
    limit = narrow(limit, range);
    narrowed.narrowed = true;
  }
}

Interpreter::Branches Interpreter::compare(const Node& comparison) {
  const bool plain = !is_comparison(comparison.op());
  const Node& left = plain ? comparison : comparison[0];
  const Range a = evaluate(left).range;
  const Range b = plain ? Range::exactly(0) : evaluate(comparison[1]).range;
  spend(state().variables.size() / 2);
  Branches branches{state(), state()};
  if (!is_integer(left) || frame_->function.has_jumps) return branches;
  Operator op = plain ? Operator::not_equal : comparison.op();
  for (State* side : {&branches.taken, &branches.not_taken}) {
    const Range new_a = satisfying(op, a, b);
    const Range new_b = satisfying(mirrored(op), b, a);
    if (new_a.is_empty() || new_b.is_empty()) {
      side->reachable = false;
      deciding_branches_ |= a.arguments | b.arguments;
    } else if (!comparison.has_effects) {
      if (new_a != a) narrow_to(left, new_a, *side);
      if (new_b != b && !plain) narrow_to(comparison[1], new_b, *side);
    }
    op = negated(op);
  }
  return branches;
}

Interpreter::Branches Interpreter::branch(const Node& condition) {
  Branches branches;
  const bool scalar = !condition.has(Type::Kind::vector);
  if (!state().reachable) return {state(), state()};
  if (condition.is<Unary>() && condition.op() == Operator::logical_not && scalar) {
    branches = branch(condition[0]);
    std::swap(branches.taken, branches.not_taken);
  } else if (condition.is<Conversion>() && condition.has(Type::Kind::boolean)) {
    branches = branch(condition[0]);
  } else if (condition.is<Binary>() && scalar && is_logical(condition.op())) {
    const bool both = condition.op() == Operator::logical_and;
    Branches first = branch(condition[0]);
    state() = std::move(both ? first.taken : first.not_taken);
    branches = branch(condition[1]);
    State& shared = both ? branches.not_taken : branches.taken;
    shared = unite(std::move(shared), both ? first.not_taken : first.taken);
  } else {
    branches = compare(condition);
  }
  if (peeking_ == 0)
    outcomes_[&condition] |= (branches.taken.reachable ? 1 : 0) | (branches.not_taken.reachable ? 2 : 0);
  return branches;
}

}  // namespace cldiag::instrument
