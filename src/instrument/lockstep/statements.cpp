// The part of the run that follows functions and statements.
#include <algorithm>
#include <utility>

#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument::lockstep {

bool stands_alone(const Node& call) {
  for (const Node* around = call.parent; around != nullptr; around = around->parent) {
    if (!around->is_statement()) return false;
  }
  return call.parent != nullptr && call.parent->is<ExpressionStatement>();
}

void Run::meet_again(const Items& sure_before) {
  state_.sure = sure_before & state_.items & ~frame_->returned.items;
  for (const std::vector<State*>* targets : {&frame_->broken, &frame_->continued}) {
    for (const State* target : *targets) state_.sure &= ~target->items;
  }
}

void Run::join(State& into, State other) {
  if (into.items.none()) std::swap(into, other);
  if (other.items.none()) return;
  for (std::size_t i = 0; i < into.variables.size(); ++i) {
    Value& value = into.variables[i];
    spend(value.common == other.variables[i].common && value.own == other.variables[i].own ? 4 : 4 + count_);
    value = lockstep::join(value, into.items, other.variables[i], other.items, count_);
  }
  for (std::size_t i = 0; i < into.memory.size(); ++i) {
    spend(into.memory[i].shares_with(other.memory[i]) ? 4 : 2 * into.memory[i].size());
    if (into.memory[i].join(into.items, other.memory[i], other.items)) doubts_.racing.insert(followed_[i].object);
  }
  into.items |= other.items;
  into.sure |= other.sure;
}

bool Run::covers(const State& before, const State& joined) const {
  const auto same = [&](const Value& a, const Value& b) {
    return are_same(a, b, joined.items, count_) && (!a.is_known() || a.arguments == b.arguments);
  };
  return before.items == joined.items && before.memory == joined.memory &&
         std::ranges::equal(before.variables, joined.variables, same);
}

Run::State Run::divide(const Value& condition) {
  guessed_ = !condition.is_known();
  if (guessed_) {
    state_.sure.reset();
    return state_;
  }
  doubts_.arguments |= condition.arguments;
  if (condition.common) return *condition.common != 0 ? State{} : std::exchange(state_, {});
  spend(count_);
  State others = state_;
  for (std::size_t item = 0; item < count_; ++item) (condition[item] != 0 ? others : state_).items.reset(item);
  others.sure &= others.items;
  state_.sure &= state_.items;
  return others;
}

Run::State Run::branch(const Node& condition) {
  if (state_.items.none()) return {};
  // Each operand may be known for some work-items, although the whole is not.
  if (condition.is<Binary>() && is_logical(condition.op()) && !condition.has(Type::Kind::vector)) {
    State others = branch(condition[Binary::left]);
    const bool first_guessed = guessed_;
    if (condition.op() == Operator::logical_and) {
      join(others, branch(condition[Binary::right]));
    } else {
      std::swap(state_, others);
      State failed = branch(condition[Binary::right]);
      join(state_, std::exchange(others, std::move(failed)));
    }
    guessed_ = guessed_ || first_guessed;
    return others;
  }
  Value value = evaluate(condition);
  if (!is_whole_number(condition.type)) value = {};
  if (value.has_slopes()) value = arithmetic().apply(Operator::not_equal, value, {0}, nullptr);
  cut_for(value, condition);
  return divide(value);
}

void Run::execute_round(const Node& loop, State& left) {
  bool guessed = false;
  const auto test = [&] {
    if (loop[Loop::condition].is<Empty>()) return;
    State others = branch(loop[Loop::condition]);
    guessed = guessed_;
    join(left, std::move(others));
  };
  if (!loop.as<Loop>().tests_after_body) test();
  const Items sure = state_.sure;
  State continued;
  frame_->broken.push_back(&left);
  frame_->continued.push_back(&continued);
  execute(loop[Loop::body]);
  frame_->continued.pop_back();
  join(state_, std::move(continued));
  meet_again(sure);
  frame_->broken.pop_back();
  if (!loop[Loop::step].is<Empty>()) evaluate(loop[Loop::step]);
  if (loop.as<Loop>().tests_after_body) test();
  guessed_ = guessed;
}

void Run::execute_loop(const Node& loop) {
  execute(loop[Loop::start]);
  State left;
  const std::size_t touches_before = touches_;
  const std::size_t barriers_before = barriers_;
  // In local memory, a loop over tiles does the same in each round, and one over an array does not.
  const auto most_rounds = [&] {
    if (touches_ == touches_before || is_late()) return 32;
    return is_whole_launch() ? INT32_MAX : barriers_ != barriers_before ? 32 : 4096;
  };
  for (int round = 0; state_.items.any() && round < most_rounds(); ++round) {
    execute_round(loop, left);
    if (guessed_) break;
  }
  // All further rounds are joined, until another adds nothing.
  state_.sure.reset();
  for (State head = state_; state_.items.any(); state_ = head) {
    execute_round(loop, left);
    const State before = head;
    join(head, std::move(state_));
    if (covers(before, head)) break;
  }
  state_ = std::move(left);
}

void Run::execute_switch(const Node& statement) {
  evaluate(statement[Switch::selector]);
  state_.sure.reset();
  const State entry = std::exchange(state_, {});
  State broken = entry;
  frame_->broken.push_back(&broken);
  const State* const outer = std::exchange(frame_->switch_entry, &entry);
  execute(statement[Switch::body]);
  frame_->switch_entry = outer;
  frame_->broken.pop_back();
  join(state_, std::move(broken));
}

void Run::execute_branching(const Node& statement) {
  if (statement.is<Loop>()) return execute_loop(statement);
  if (statement.is<Switch>()) return execute_switch(statement);
  State others = branch(statement[If::condition]);
  execute(statement[If::then_branch]);
  std::swap(state_, others);
  execute(statement[If::else_branch]);
  join(state_, std::move(others));
}

void Run::declare(const Node& declaration) {
  const Variable& variable = *declaration.as<Declaration>().variable;
  const auto start_anew = [&](Who defined_by) {
    const auto own = by_variable_.find(&variable);
    if (own == by_variable_.end() || setting_.space != AddressSpace::private_) return;
    spend(state_.memory[own->second].size());
    std::ranges::fill(state_.memory[own->second].change(), Cell{defined_by});
  };
  start_anew(nobody);
  state_.variables[variable.slot] = {};
  const Value value = declaration.children.empty() ? Value{} : evaluate(declaration[0]);
  if (state_.items.none()) return;
  state_.variables[variable.slot] = value;
  if (variable.is_set_from_start()) start_anew(0);
}

void Run::execute(const Node& statement) {
  spend(8);
  if (statement.is<CaseLabel>()) join(state_, *frame_->switch_entry);
  if (state_.items.none() && !statement.is<Block>()) return;
  if (statement.is<If, Loop, Switch>()) {
    const Items sure = state_.sure;
    execute_branching(statement);
    return meet_again(sure);
  }
  if (statement.is<Declaration>()) return declare(statement);
  if (statement.is<Break>()) return join(*frame_->broken.back(), std::exchange(state_, {}));
  if (statement.is<Continue>()) return join(*frame_->continued.back(), std::exchange(state_, {}));
  if (statement.is<Return>()) {
    const Value result = statement.children.empty() ? Value{} : evaluate(statement[0]);
    if (state_.items.any()) state_.variables.back() = result;
    return join(frame_->returned, std::exchange(state_, {}));
  }
  if (statement.is<ExpressionStatement>()) return void(evaluate(statement[0]));
  for (const Node& child : statement.children) execute(child);
}

Value Run::call(const Function& function, std::vector<Value> arguments, bool alone) {
  if (state_.items.none()) return {};
  const Items sure = state_.sure;
  spend(4 * function.variables.size());
  arguments.resize(function.parameter_count);
  arguments.resize(function.variables.size() + 1);
  Frame frame{.stands_alone = alone && frame_->stands_alone};
  Frame* const caller = std::exchange(frame_, &frame);
  std::vector<Value> callers_variables = std::exchange(state_.variables, std::move(arguments));
  execute(function.body);
  join(state_, std::move(frame.returned));
  frame_ = caller;
  meet_again(sure);
  if (state_.items.none()) return {};
  return std::exchange(state_.variables, std::move(callers_variables)).back();
}

}  // namespace cldiag::instrument::lockstep
