// Runs a kernel on ranges in place of values. Calls are followed, and loops are repeated until nothing changes.
#pragma once

#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument {

/// An integer, or a pointer as its offset in an object.
struct Value {
  Range range;
  std::int64_t object_size = -1;  ///< The least that the object can have; -1 where the object is not known.
  std::int64_t object_alignment = 1;
  bool initialised = true;
  Wrap wrap;

  bool operator==(const Value&) const = default;
};

Value unite(const Value& a, const Value& b);

/// What holds at one point of a function.
struct State {
  bool reachable = false;
  bool narrowed = false;           ///< A condition has narrowed some variable.
  std::vector<Value> variables;    ///< By slot.
  std::array<Range, 9> id_limits;  ///< The global, local and group ids, as conditions have narrowed them.

  bool operator==(const State&) const = default;
};

State unite(State a, const State& b);

/// The place in State::id_limits of the id that this function gives.
inline std::size_t id_limit(const Builtin& id, std::int64_t dimension) {
  return static_cast<std::size_t>(dimension) + (id.is(Builtin::Kind::global_id)  ? 0
                                                : id.is(Builtin::Kind::local_id) ? 3
                                                                                 : 6);
}

class Interpreter {
 public:
  /// Thrown once the analysis has taken too many steps.
  struct Exhausted {};

  /// A `coarse` one goes through each loop once, and follows no integer into a call.
  Interpreter(const Scope& scope, const Launch* launch, const WorkItems* part, bool coarse);
  Proofs run();

 private:
  struct Branches {
    State taken;
    State not_taken;
  };
  struct Exits {
    State broken;
    State continued;
    const State* switch_entry = nullptr;
    bool has_default = false;
  };
  struct Frame {
    const Function& function;
    State state;
    std::optional<Value> result;
    std::vector<Exits*> breaks;
    std::vector<Exits*> continues;
  };

  // interpreter.cpp
  std::vector<Value> arguments_of(const Function& kernel) const;
  Value call(const Function& function, std::vector<Value> arguments);
  void execute(const Node& statement);
  void execute_if(const Node& statement);
  void execute_loop(const Node& loop);
  State loop_round(const Node& loop, State& exit);
  void execute_switch(const Node& statement);
  void jump(State& target);
  void spend(std::size_t steps);

  // loop_rounds.cpp
  /// From the state in which the loop is entered. `changing` are the variables that it modifies.
  void count_rounds(const Node& loop, const std::set<const Variable*>& changing);
  std::optional<double> rounds_until(const Node& condition, const Node& loop,
                                     const std::set<const Variable*>& changing);

  // conditions.cpp
  Branches branch(const Node& condition);
  Branches compare(const Node& comparison);
  void narrow_to(const Node& expression, const Range& range, State& state);
  /// Evaluates an expression that has no effects, and records nothing.
  Range peek(const Node& expression);

  // evaluation.cpp
  Value evaluate(const Node& expression);
  Value address_of(const Node& lvalue, bool& inside_members);
  Value element_of(const Value& array, const Node& subscript, bool& inside_members);
  Value converted(const Node& conversion);
  void evaluate_operands(const Node& node);
  Value read_variable(const Variable& variable);
  Value load(const Node& operation);
  Value modify(const Node& operation);
  Value arithmetic(Operator op, const Value& a, const Value& b, const Type* a_type, const Type* b_type,
                   const Type* result) const;
  void record_operation(const Node& operation, const Range& a, const Range& b, const Type* type);
  Value binary(const Node& operation);
  Value conditional(const Node& operation);
  Value builtin(const Node& operation);
  Range work_item_value(const Node& operation, const Range& dimension) const;
  void record(const Access& access, const Value& address, const Range& bytes, bool inside_members);
  void record_builtin(const Node& operation, const std::vector<Value>& arguments);

  State& state() { return frame_->state; }

  const Scope& scope_;
  const Launch* launch_;
  WorkItems items_;
  bool coarse_;
  Proofs proofs_;
  Frame* frame_ = nullptr;
  std::unordered_multimap<const Node*, const Access*> accesses_;  ///< By operation.
  std::map<const Function*, std::vector<std::pair<std::vector<Value>, Value>>> calls_;
  std::map<const Node*, int> outcomes_;              ///< Of conditions: 1 for taken, 2 for not taken.
  std::map<const Node*, std::uint64_t> operations_;  ///< The arguments that each one's proof rests on.
  std::uint64_t deciding_ = 0;
  std::uint64_t deciding_branches_ = 0;
  std::uint64_t counting_ = 0;
  std::size_t steps_ = 0;
  int peeking_ = 0;
  int definition_depth_ = 0;
};

}  // namespace cldiag::instrument
