// The part of the interpreter that runs functions and statements.
#include "instrument/analysis/interpreter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cldiag::instrument {
namespace {

constexpr std::size_t most_steps = 3'000'000;
// A function that is called with more sets of arguments than these loses its integers, and then its pointers.
constexpr std::size_t most_exact_calls = 24;
constexpr std::size_t most_calls = 64;

Range integer_argument(const Argument& argument, const Type& type) {
  if (argument.kind != ArgumentKind::value || argument.value.size() != type.own_layout.size) return Range::of(&type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, argument.value.data(), argument.value.size());
  const std::size_t unused = 64 - 8 * argument.value.size();
  const std::int64_t value =
      type.is_signed ? static_cast<std::int64_t>(bits << unused) >> unused : static_cast<std::int64_t>(bits);
  return convert(Range::exactly(value, std::uint64_t{1} << std::min(argument.index, 63)), &type);
}

Value pointer_argument(const Argument& argument, const Type& type) {
  if (argument.kind == ArgumentKind::local && type.element->space == AddressSpace::local)
    return {Range::exactly(0), static_cast<std::int64_t>(argument.bytes),
            static_cast<std::int64_t>(type.element->layout().alignment)};
  if (argument.kind != ArgumentKind::buffer && argument.allocation == 0) return {};
  return {Range::exactly(0), static_cast<std::int64_t>(argument.bytes), alignment_of(argument)};
}

Axes extents_of(const Launch& launch) {
  Axes extents{1, 1, 1, 1, 1, 1};
  for (std::size_t d = 0; d < launch.global_size.size(); ++d) {
    const std::uint64_t local = launch.local_size.empty() ? 0 : launch.local_size[d];
    extents.at(d) = static_cast<std::int64_t>(local);
    extents.at(3 + d) =
        static_cast<std::int64_t>(local == 0 ? launch.global_size[d] : (launch.global_size[d] + local - 1) / local);
  }
  return extents;
}

}  // namespace

std::int64_t alignment_of(const Argument& argument) {
  constexpr std::uint64_t usual_alignment = 128;
  const std::uint64_t address = argument.address | usual_alignment;
  return static_cast<std::int64_t>(address & (~address + 1));
}

Value unite(const Value& a, const Value& b) {
  return {unite(a.range, b.range), std::min(a.object_size, b.object_size),
          std::min(a.object_alignment, b.object_alignment), a.initialised && b.initialised,
          a.wrap.operation != nullptr ? a.wrap : b.wrap};
}

State unite(State a, const State& b) {
  if (!a.reachable || !b.reachable) return a.reachable ? a : b;
  for (std::size_t i = 0; i < a.variables.size(); ++i) {
    if (a.variables[i] != b.variables[i]) a.variables[i] = unite(a.variables[i], b.variables[i]);
  }
  for (std::size_t i = 0; i < a.id_limits.size(); ++i) a.id_limits.at(i) = unite(a.id_limits.at(i), b.id_limits.at(i));
  a.narrowed = a.narrowed || b.narrowed;
  return a;
}

Interpreter::Interpreter(const Scope& scope, const Launch* launch, const WorkItems* part, bool coarse)
    : scope_(scope), launch_(launch), coarse_(coarse) {
  for (const Access* access : scope.accesses) {
    accesses_.emplace(access->operation, access);
    proofs_.accesses[access];
  }
  if (launch != nullptr) proofs_.extents = extents_of(*launch);
  items_ = part != nullptr ? *part : WorkItems{{}, proofs_.extents};
}

void Interpreter::spend(std::size_t steps) {
  if ((steps_ += steps) > most_steps) throw Exhausted{};
}

std::vector<Value> Interpreter::arguments_of(const Function& kernel) const {
  std::vector<Value> values;
  for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
    const Type& type = *kernel.variables[i].type;
    const Argument* argument = launch_ != nullptr && i < launch_->arguments.size() ? &launch_->arguments[i] : nullptr;
    values.push_back(argument != nullptr && type.is(Type::Kind::pointer)   ? pointer_argument(*argument, type)
                     : argument != nullptr && type.is(Type::Kind::integer) ? Value{integer_argument(*argument, type)}
                                                                           : Value{Range::of(&type)});
  }
  return values;
}

Proofs Interpreter::run() {
  for (const Function* kernel : scope_.kernels) call(*kernel, arguments_of(*kernel));
  for (const auto& [condition, outcomes] : outcomes_) {
    if (outcomes != 3) proofs_.constant_conditions.insert(condition);
  }
  for (int i = 0; launch_ != nullptr && i < static_cast<int>(launch_->arguments.size()); ++i) {
    if (((deciding_ | deciding_branches_) >> std::min(i, 63) & 1) != 0) proofs_.deciding_arguments.insert(i);
    if ((counting_ >> std::min(i, 63) & 1) != 0) proofs_.counting_arguments.insert(i);
  }
  // No argument comes to decide the kernel's form for the sake of these proofs alone.
  for (const auto& [operation, arguments] : operations_) {
    if ((arguments & ~(deciding_ | deciding_branches_)) != 0) proofs_.doubtful_operations.insert(operation);
  }
  proofs_.complete = true;
  return std::move(proofs_);
}

Value Interpreter::call(const Function& function, std::vector<Value> arguments) {
  std::vector<std::pair<std::vector<Value>, Value>>& earlier = calls_[&function];
  arguments.resize(function.parameter_count);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type* type = function.variables[i].type;
    const bool is_pointer = type->is(Type::Kind::pointer);
    if (earlier.size() >= (is_pointer ? most_calls : most_exact_calls) || (coarse_ && !is_pointer && frame_ != nullptr))
      arguments[i] = {Range::of(type)};
  }
  for (const auto& [given, result] : earlier) {
    if (given == arguments) return result;
  }
  Frame frame{function, {true, false, arguments}};
  for (std::size_t i = arguments.size(); i < function.variables.size(); ++i)
    frame.state.variables.push_back(
        {Range::of(function.variables[i].type), -1, 1, function.variables[i].is_set_from_start()});
  Frame* const caller = std::exchange(frame_, &frame);
  // Its result is used again, so what it rests on counts even if the loop round around this call does not.
  const std::uint64_t outer_branches = std::exchange(deciding_branches_, 0);
  execute(function.body);
  deciding_ |= std::exchange(deciding_branches_, outer_branches);
  frame_ = caller;
  if (frame.state.reachable && !function.result->is(Type::Kind::nothing)) proofs_.without_return.insert(&function);
  const Value result =
      frame.result && !frame.state.reachable && !function.has_jumps ? *frame.result : Value{Range::of(function.result)};
  calls_[&function].emplace_back(std::move(arguments), result);
  return result;
}

/// Where any statement may be the target of a jump, nothing is ever taken for unreachable.
void Interpreter::jump(State& target) {
  target = unite(std::move(target), state());
  state().reachable = frame_->function.has_jumps;
}

State Interpreter::loop_round(const Node& loop, State& exit) {
  Exits exits;
  const auto test = [&] {
    if (loop[Loop::condition].is<Empty>() || !state().reachable) return;
    Branches branches = branch(loop[Loop::condition]);
    exits.broken = unite(std::move(exits.broken), branches.not_taken);
    state() = std::move(branches.taken);
  };
  if (!loop.as<Loop>().tests_after_body) test();
  frame_->breaks.push_back(&exits);
  frame_->continues.push_back(&exits);
  execute(loop[Loop::body]);
  frame_->breaks.pop_back();
  frame_->continues.pop_back();
  state() = unite(std::move(state()), exits.continued);
  if (!loop[Loop::step].is<Empty>() && state().reachable) evaluate(loop[Loop::step]);
  if (loop.as<Loop>().tests_after_body) test();
  exit = std::move(exits.broken);
  return std::move(state());
}

void Interpreter::execute_loop(const Node& loop) {
  constexpr int most_rounds = 6;
  execute(loop[Loop::start]);
  if (!state().reachable) return;
  State head = state();
  State exit;
  std::set<const Variable*> changing;
  for (std::size_t part = Loop::condition; part < loop.children.size(); ++part) {
    loop[part].walk([&](const Node& node) {
      if (node.modifies() && node[0].is<Reference>() && node[0].variable()->is_plain())
        changing.insert(node[0].variable());
    });
  }
  count_rounds(loop, changing);
  const std::uint64_t branches_before = deciding_branches_;
  for (int round = coarse_ ? most_rounds : 0;; ++round) {
    for (const Variable* variable : round >= most_rounds ? changing : std::set<const Variable*>())
      head.variables[variable->slot] = {Range::of(variable->type), -1, 1, head.variables[variable->slot].initialised};
    deciding_branches_ = branches_before;  // Only the last round, which covers the earlier ones, is a proof.
    state() = head;
    const State again = loop_round(loop, exit);
    if (!again.reachable || round >= most_rounds) break;
    bool stable = true;
    for (const Variable* variable : changing) {
      Value& before = head.variables[variable->slot];
      Value after = unite(before, again.variables[variable->slot]);
      after.range = widen(before.range, after.range, variable->type);
      stable = stable && after == std::exchange(before, after);
    }
    if (stable) break;
  }
  state() = exit.reachable || !frame_->function.has_jumps ? std::move(exit) : std::move(head);
}

void Interpreter::execute_if(const Node& statement) {
  Branches branches = branch(statement[If::condition]);
  state() = std::move(branches.taken);
  execute(statement[If::then_branch]);
  std::swap(state(), branches.not_taken);
  execute(statement[If::else_branch]);
  state() = unite(std::move(state()), branches.not_taken);
}

void Interpreter::execute_switch(const Node& statement) {
  evaluate(statement[Switch::selector]);
  const State entry = state();
  Exits exits{{}, {}, &entry};
  state().reachable = frame_->function.has_jumps;
  frame_->breaks.push_back(&exits);
  execute(statement[Switch::body]);
  frame_->breaks.pop_back();
  state() = unite(unite(std::move(state()), exits.broken), exits.has_default ? State{} : entry);
}

void Interpreter::execute(const Node& statement) {
  spend(1);
  if (statement.is<CaseLabel>() && !frame_->function.has_jumps) {
    Exits& exits = *frame_->breaks.back();
    exits.has_default = exits.has_default || statement.as<CaseLabel>().is_default;
    spend(state().variables.size() / 4);
    state() = unite(std::move(state()), *exits.switch_entry);
  }
  if (!state().reachable && !statement.is<Block>()) return;
  if (statement.is<If>()) return execute_if(statement);
  if (statement.is<Loop>()) return execute_loop(statement);
  if (statement.is<Switch>()) return execute_switch(statement);
  if (statement.is<Break>()) return jump(frame_->breaks.back()->broken);
  if (statement.is<Continue>()) return jump(frame_->continues.back()->continued);
  if (statement.is<ExpressionStatement>()) {
    evaluate(statement[0]);
  } else if (statement.is<Declaration>()) {
    const Variable& variable = *statement.as<Declaration>().variable;
    const Value value = statement.children.empty() ? Value{Range::of(variable.type), -1, 1, variable.has_initialiser}
                                                   : evaluate(statement[0]);
    state().variables[variable.slot] = value;
  } else if (statement.is<Return>()) {
    const Value value = statement.children.empty() ? Value{} : evaluate(statement[0]);
    frame_->result = frame_->result ? unite(*frame_->result, value) : value;
    state().reachable = frame_->function.has_jumps;
  } else {
    for (const Node& child : statement.children) execute(child);
  }
}

Proofs prove(const Scope& scope, const Launch* launch, const WorkItems* part) {
  for (const bool coarse : {false, true}) {
    try {
      return Interpreter(scope, launch, part, coarse).run();
    } catch (const Interpreter::Exhausted&) {
      continue;
    }
  }
  return no_proofs(scope);
}

Proofs no_proofs(const Scope& scope) {
  Proofs none;
  for (const Access* access : scope.accesses)
    none.accesses[access] = {false, false, false, false, Range{}, {}, false, UINT64_MAX};
  for (const Function* function : scope.functions) {
    if (!function->result->is(Type::Kind::nothing)) none.without_return.insert(function);
  }
  return none;
}

}  // namespace cldiag::instrument
