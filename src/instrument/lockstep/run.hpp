// Runs a kernel on the host for all work-items of a group at once, without its data. The group's id is
// unknown, or for global memory a symbol, so what holds in this run holds in every group. Where a condition is not
// known, it takes both paths and joins them.
#pragma once

#include <unordered_set>

#include "cldiag/evidence/launch.hpp"
#include "instrument/analysis/scope.hpp"
#include "instrument/lockstep/shares.hpp"

namespace cldiag::instrument::lockstep {

struct Setting {
  /// For private memory, one work-item whose ids are not known stands for all.
  AddressSpace space = AddressSpace::private_;
  const Launch* launch = nullptr;
  bool knows_scalars = false;  ///< And the global size.
};

/// What may be wrong with the accesses to the objects that were followed.
struct Doubts {
  std::set<const Access*> outside;             ///< It may leave its object, or touch one that was not followed.
  std::set<const Access*> unwritten;           ///< It may read bytes that nothing has written.
  std::set<std::size_t> racing;                ///< Objects.
  std::unordered_set<const Node*> operations;  ///< Its result may be undefined, or rests on a scalar.
  std::uint64_t arguments = 0;                 ///< The scalars that the run rests on.
};

class Run {
 public:
  /// `objects` gives the size of each that is to be followed.
  Run(const Scope& scope, const Setting& setting, const std::map<std::size_t, std::uint64_t>& objects);

  /// Nothing if it takes too long, or if only some work-items reach a barrier.
  std::optional<Doubts> find_doubts();

 private:
  struct GivenUp {};
  struct Followed {
    std::size_t object = 0;
    std::uint64_t bytes = 0;
    std::uint64_t cell_bytes = 1;
    Shares shares;  ///< In global memory, they take the place of cells.
  };
  struct State {
    Items items;                   ///< Those that may be here.
    std::vector<Value> variables;  ///< Of the function that runs, and then its result.
    std::vector<Cells> memory;     ///< For each object that is followed.
  };
  struct Frame {
    State returned;
    std::vector<State*> broken;
    std::vector<State*> continued;
    const State* switch_entry = nullptr;
  };

  // Statements, in statements.cpp.
  void spend(std::size_t steps);
  void join(State& into, State other);
  bool covers(const State& before, const State& joined) const;
  /// Leaves those work-items in the state that may find the condition true, and returns the others.
  State branch(const Node& condition);
  State divide(const Value& condition);
  void execute(const Node& statement);
  void execute_round(const Node& loop, State& left);
  void execute_loop(const Node& loop);
  void execute_switch(const Node& statement);
  void declare(const Node& declaration);
  Value call(const Function& function, std::vector<Value> arguments);

  // Expressions, in expressions.cpp.
  Arithmetic arithmetic() const { return {state_.items, count_, groups_}; }
  Value evaluate(const Node& node);
  Value result_of(const Node& node);
  Value noted(const Node& operation, Value result);
  Value address_of(const Node& lvalue);
  Value moved(const Value& pointer, const Value& index, std::optional<std::uint64_t> stride,
              Operator direction = Operator::add);
  Value operate(Operator op, const Value& a, const Value& b, const Type* operands, const Type& result);
  Value load(const Node& operation);
  Value modify(const Node& operation);
  Value choose(const Node& operation);
  Value builtin(const Node& operation);
  Value work_item_value(const Node& operation, const Value& dimension) const;

  // Accesses, in accesses.cpp.
  void touch(const Node& operation, const Value& address);
  void touch_buffer(const Access& access, std::size_t followed, const Value& address);
  void touch_anywhere(const Access& access, std::size_t followed);
  void touch_bytes(const Access& access, std::size_t followed, Who who, std::uint64_t begin, std::uint64_t end,
                   bool is_exact);

  const Scope& scope_;
  Setting setting_;
  std::size_t count_ = 1;
  Slopes groups_{1, 1, 1};
  std::vector<Followed> followed_;
  std::unordered_map<const Variable*, std::size_t> by_variable_;
  std::unordered_map<const Node*, const Access*> accesses_;  ///< Those that may touch an object that is followed.
  State state_;
  Frame* frame_ = nullptr;
  Doubts doubts_;
  std::size_t steps_ = 0;
  std::size_t touches_ = 0;
  std::size_t barriers_ = 0;
  bool guessed_ = false;  ///< The latest condition was not known.
};

}  // namespace cldiag::instrument::lockstep
