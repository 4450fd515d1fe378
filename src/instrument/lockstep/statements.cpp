// The part of the run that follows functions and statements.
#include <algorithm>
#include <cstring>
#include <utility>

#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument::lockstep {

Run::Run(const Scope& scope, const Setting& setting, const std::map<std::size_t, std::uint64_t>& objects)
    : scope_(scope),
      setting_(setting),
      count_(setting.space != AddressSpace::private_ ? setting.launch->group_size() : 1) {
  const bool is_global = setting.space == AddressSpace::global;
  for (const auto& [number, bytes] : objects) {
    const Object& object = scope.objects[number];
    const Type& type = object.is_argument ? *object.variable->type->element : *object.variable->type;
    const std::uint64_t cell_bytes = std::max<std::uint64_t>(type.smallest_part(), 1);
    by_variable_[object.variable] = followed_.size();
    followed_.push_back({number, bytes, cell_bytes});
    state_.memory.emplace_back(is_global ? 0 : (bytes + cell_bytes - 1) / cell_bytes);
  }
  for (std::size_t d = 0; is_global && d < setting.launch->local_size.size(); ++d)
    groups_.at(d) = static_cast<std::int64_t>(setting.launch->global_size[d] / setting.launch->local_size[d]);
  for (const Access* access : scope.accesses) {
    if (std::ranges::any_of(scope.may_touch(*access), [&](std::size_t one) { return objects.contains(one); }))
      accesses_[access->operation] = access;
  }
  for (std::size_t item = 0; item < count_; ++item) state_.items.set(item);
}

std::optional<Doubts> Run::find_doubts() try {
  const Function& kernel = *scope_.kernels.front();
  std::vector<Value> arguments(kernel.parameter_count);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Variable& parameter = kernel.variables[i];
    if (parameter.type->is(Type::Kind::pointer)) arguments[i] = {.common = 0, .object = &parameter};
    const std::string* given = setting_.knows_scalars ? &setting_.launch->arguments.at(i).value : nullptr;
    if (given == nullptr || !parameter.type->is(Type::Kind::integer) || given->size() != parameter.type->layout().size)
      continue;
    std::int64_t bits = 0;
    std::memcpy(&bits, given->data(), given->size());
    arguments[i] = arithmetic().convert({.common = bits, .arguments = std::uint64_t{1} << std::min<std::size_t>(i, 63)},
                                        *parameter.type);
  }
  call(kernel, std::move(arguments));
  for (const Followed& one : followed_) {
    if (!doubts_.racing.contains(one.object) && !one.shares.are_apart(groups_)) doubts_.racing.insert(one.object);
  }
  return std::move(doubts_);
} catch (const GivenUp&) {
  return std::nullopt;
}

void Run::spend(std::size_t steps) {
  // A step is one operation for one work-item, and this many take about a tenth of a second.
  constexpr std::size_t most_steps = 30'000'000;
  if ((steps_ += steps) > most_steps) throw GivenUp{};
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
}

bool Run::covers(const State& before, const State& joined) const {
  const auto same = [&](const Value& a, const Value& b) {
    return are_same(a, b, joined.items, count_) && (!a.is_known() || a.arguments == b.arguments);
  };
  return before.items == joined.items && before.memory == joined.memory &&
         std::ranges::equal(before.variables, joined.variables, same);
}

Run::State Run::divide(const Value& condition) {
  guessed_ = !condition.is_known() || condition.has_slopes();
  if (guessed_) return state_;
  doubts_.arguments |= condition.arguments;
  if (condition.common) return *condition.common != 0 ? State{} : std::exchange(state_, {});
  spend(count_);
  State others = state_;
  for (std::size_t item = 0; item < count_; ++item) (condition[item] != 0 ? others : state_).items.reset(item);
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
  const Value value = evaluate(condition);
  return divide(is_whole_number(condition.type) ? value : Value{});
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
  State continued;
  frame_->broken.push_back(&left);
  frame_->continued.push_back(&continued);
  execute(loop[Loop::body]);
  frame_->broken.pop_back();
  frame_->continued.pop_back();
  join(state_, std::move(continued));
  if (!loop[Loop::step].is<Empty>()) evaluate(loop[Loop::step]);
  if (loop.as<Loop>().tests_after_body) test();
  guessed_ = guessed;
}

void Run::execute_loop(const Node& loop) {
  execute(loop[Loop::start]);
  State left;
  const std::size_t touches_before = touches_;
  const std::size_t barriers_before = barriers_;
  // A loop over tiles does the same in each round, and one over an array does not.
  const auto most_rounds = [&] { return touches_ == touches_before || barriers_ != barriers_before ? 32 : 4096; };
  for (int round = 0; state_.items.any() && round < most_rounds(); ++round) {
    execute_round(loop, left);
    if (guessed_) break;
  }
  // All further rounds are joined, until another adds nothing.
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
  const State entry = std::exchange(state_, {});
  State broken = entry;
  frame_->broken.push_back(&broken);
  const State* const outer = std::exchange(frame_->switch_entry, &entry);
  execute(statement[Switch::body]);
  frame_->switch_entry = outer;
  frame_->broken.pop_back();
  join(state_, std::move(broken));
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
  if (statement.is<If>()) {
    State others = branch(statement[If::condition]);
    execute(statement[If::then_branch]);
    std::swap(state_, others);
    execute(statement[If::else_branch]);
    return join(state_, std::move(others));
  }
  if (statement.is<Loop>()) return execute_loop(statement);
  if (statement.is<Switch>()) return execute_switch(statement);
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

Value Run::call(const Function& function, std::vector<Value> arguments) {
  if (state_.items.none()) return {};
  spend(4 * function.variables.size());
  arguments.resize(function.parameter_count);
  arguments.resize(function.variables.size() + 1);
  Frame frame;
  Frame* const caller = std::exchange(frame_, &frame);
  std::vector<Value> callers_variables = std::exchange(state_.variables, std::move(arguments));
  execute(function.body);
  join(state_, std::move(frame.returned));
  frame_ = caller;
  if (state_.items.none()) return {};
  return std::exchange(state_.variables, std::move(callers_variables)).back();
}

}  // namespace cldiag::instrument::lockstep
