// The part of the interpreter that bounds the rounds of a loop whose counter moves toward a limit in every round.
#include <algorithm>
#include <bit>
#include <limits>

#include "instrument/analysis/interpreter.hpp"

namespace cldiag::instrument {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// `counter = counter op operand`, where a null operand is 1.
struct Advance {
  Operator op = Operator::none;
  const Node* operand = nullptr;
};

const Variable* variable_read_by(const Node& expression) {
  const Node& node = expression.as_written();
  return node.is<Load>() && node[0].is<Reference>() ? node[0].variable() : nullptr;
}

bool happens_in_each_round(const Node& change, const Node& loop) {
  for (const Node* node = &change; node->parent != &loop; node = node->parent) {
    const Node& outer = *node->parent;
    if (!outer.is<Block, ExpressionStatement>() && outer.op() != Operator::comma) return false;
  }
  const auto is_change = [&](const Node& node) { return &node == &change; };
  return loop[Loop::step].any(is_change) ||
         (loop[Loop::body].any(is_change) &&
          !loop[Loop::body].any([](const Node& node) { return node.is<Continue>(); }));
}

std::optional<Advance> advance_of(const Variable& counter, const Node& loop) {
  std::vector<const Node*> changes;
  for (std::size_t part = Loop::condition; part < loop.children.size(); ++part) {
    loop[part].walk([&](const Node& node) {
      if (node.modifies() && node[0].is<Reference>() && node[0].variable() == &counter) changes.push_back(&node);
    });
  }
  if (changes.size() != 1 || !happens_in_each_round(*changes.front(), loop)) return std::nullopt;
  const Node& change = *changes.front();
  if (change.is<Increment>()) return Advance{change.op()};
  if (change.op() != Operator::none) return Advance{change.op(), &change[1]};
  const Node& value = change[1].as_written();
  if (!value.is<Binary>() || variable_read_by(value[0]) != &counter) return std::nullopt;
  return Advance{value.op(), &value[1]};
}

/// The greatest value of `to - from`. Where both grow alike with the work-item's ids, only the rest counts.
double greatest_distance(const Range& from, const Range& to) {
  const Range distance = apply(Operator::subtract, to, from, nullptr);
  const std::int64_t most = distance.slopes == Axes{} ? std::min(distance.high, distance.rest_high) : distance.high;
  return most >= Range::infinite ? unlimited : static_cast<double>(std::max<std::int64_t>(most, 0));
}

struct CountedLoop {
  Range start;
  Range last;  ///< The value furthest from the start for which the condition still holds.
  Range step;
  Range type;  ///< A counter that leaves this wraps round, and may never meet its limit.

  double rounds_upward(Operator op) const {
    if (op == Operator::add && last.high < type.high - step.high + 1)
      return greatest_distance(start, last) / static_cast<double>(step.low) + 1;
    if (op != Operator::multiply && op != Operator::shift_left) return unlimited;
    const std::int64_t factor =
        op == Operator::multiply ? step.high : std::int64_t{1} << std::min<std::int64_t>(step.high, 62);
    const bool grows = start.low >= 1 && (op == Operator::shift_left || step.low >= 2);
    return grows && last.high <= type.high / factor ? bits_of(last.high) : unlimited;
  }

  double rounds_downward(Operator op) const {
    if (op == Operator::subtract && last.low > type.low + step.high - 1)
      return greatest_distance(last, start) / static_cast<double>(step.low) + 1;
    // A shift's count is taken modulo the width of its type.
    const bool shrinks = (op == Operator::shift_right && step.high < 8) || (op == Operator::divide && step.low >= 2);
    return shrinks && last.low >= 1 ? bits_of(start.high) + 1 : unlimited;
  }

  static double bits_of(std::int64_t value) {
    return static_cast<double>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0))));
  }
};

}  // namespace

std::optional<double> Interpreter::rounds_until(const Node& condition, const Node& loop,
                                                const std::set<const Variable*>& changing) {
  if (condition.is<Conversion>() && condition.has(Type::Kind::boolean))
    return rounds_until(condition[0], loop, changing);
  if (condition.is<Binary>() && condition.op() == Operator::logical_and) {
    const std::optional<double> first = rounds_until(condition[0], loop, changing);
    const std::optional<double> second = rounds_until(condition[1], loop, changing);
    return first && second ? std::min(first, second) : std::max(first, second);
  }
  if (condition.is<Constant>() && condition.literal() == 0) return 0;
  const auto is_fixed = [&](const Node* node) {
    return node == nullptr ||
           (node->has(Type::Kind::integer) && !node->has_effects &&
            !node->any([&](const Node& part) { return part.is<Reference>() && changing.contains(part.variable()); }));
  };
  const bool compares = is_comparison(condition.op());
  const std::size_t side = compares && !changing.contains(variable_read_by(condition[0])) ? 1 : 0;
  const Node& tested = compares ? condition[side] : condition;
  const Node* const limit = compares ? &condition[1 - side] : nullptr;
  const Variable* const counter = variable_read_by(tested);
  const std::optional<Advance> advance = changing.contains(counter) ? advance_of(*counter, loop) : std::nullopt;
  if (!advance) return std::nullopt;
  if (!counter->type->is(Type::Kind::integer) || !is_fixed(limit) || !is_fixed(advance->operand)) return unlimited;

  CountedLoop counted{state().variables[counter->slot].range, limit != nullptr ? peek(*limit) : Range::exactly(0),
                      advance->operand != nullptr ? peek(*advance->operand) : Range::exactly(1),
                      narrow(Range::of(counter->type), Range::of(tested.type))};
  if (counted.step.low < 1 || !counted.start.fits(tested.type)) return unlimited;
  Operator op = !compares ? Operator::not_equal : side == 0 ? condition.op() : mirrored(condition.op());
  // Such a counter must not be able to pass its limit without meeting it.
  const bool adds = advance->op == Operator::add || advance->op == Operator::subtract;
  if (op == Operator::not_equal &&
      (adds ? counted.step.high == 1 : counted.last.is_single() && counted.last.low == 0)) {
    const std::int64_t first_step = loop.as<Loop>().tests_after_body && adds ? 1 : 0;
    if (advance->op == Operator::add && counted.start.high + first_step <= counted.last.low) op = Operator::less;
    if (advance->op != Operator::add && counted.start.low - first_step >= counted.last.high) op = Operator::greater;
  }
  if (op == Operator::less || op == Operator::greater)
    counted.last =
        apply(op == Operator::less ? Operator::subtract : Operator::add, counted.last, Range::exactly(1), nullptr);
  const double rounds = op == Operator::less || op == Operator::less_equal ? counted.rounds_upward(advance->op)
                        : op == Operator::greater || op == Operator::greater_equal
                            ? counted.rounds_downward(advance->op)
                            : unlimited;
  if (rounds < unlimited) counting_ |= counted.start.arguments | counted.last.arguments | counted.step.arguments;
  return rounds;
}

void Interpreter::count_rounds(const Node& loop, const std::set<const Variable*>& changing) {
  std::optional<double> rounds =
      frame_->function.has_jumps ? std::nullopt : rounds_until(loop[Loop::condition], loop, changing);
  if (rounds && loop.as<Loop>().tests_after_body) ++*rounds;
  std::optional<double>& known = proofs_.rounds.try_emplace(&loop, rounds).first->second;
  known = known && rounds ? std::max(known, rounds) : std::nullopt;
}

}  // namespace cldiag::instrument
