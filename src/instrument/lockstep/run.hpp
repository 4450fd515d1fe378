// Runs a kernel on the host for all work-items of a group at once, without its data. Where a condition is not known, it
// takes both paths and joins them.
//
// For local and private memory the group's id is unknown, so what holds in this run holds in every group. In the run of
// a whole launch that id is a symbol, which stands for a block of groups. Where those differ in a condition or in the
// form of an address, as at the edge of the data, the block is cut in two, and each part runs anew.
#pragma once

#include <unordered_set>

#include "cldiag/evidence/launch.hpp"
#include "instrument/analysis/scope.hpp"
#include "instrument/lockstep/buffer_use.hpp"

namespace cldiag::instrument::lockstep {

/// Of objects, by their numbers.
using Sizes = std::map<std::size_t, std::uint64_t>;

inline bool is_buffer(const Object& object) {
  return object.space == AddressSpace::global || object.space == AddressSpace::constant;
}

struct Setting {
  /// For private memory, one work-item whose ids are not known stands for all. For global memory the whole launch runs,
  /// which can follow local memory too.
  AddressSpace space = AddressSpace::private_;
  const Launch* launch = nullptr;
  bool knows_scalars = false;      ///< And the global size.
  std::set<std::size_t> detailed;  ///< Of other buffers only the bounds matter.
  /// If not, the launch's groups are made up. Their sizes and ids are then unknown, and their barriers order nothing.
  bool knows_groups = true;
};

/// What may be wrong with the accesses to the objects that were followed.
struct Doubts {
  std::set<const Access*> outside;             ///< It may leave its object, or touch one that was not followed.
  std::set<const Access*> misaligned;          ///< In a buffer.
  std::set<const Access*> unwritten;           ///< It may read bytes that nothing has written.
  std::set<std::size_t> racing;                ///< Objects.
  std::unordered_set<const Node*> operations;  ///< Its result may be undefined.
  std::unordered_map<const Node*, std::uint64_t> scalars_of_operations;
  std::uint64_t arguments = 0;  ///< The scalars that the run rests on.
  /// How far from a buffer's start each access goes that is not outside.
  std::unordered_map<const Access*, std::uint64_t> reach;
  /// For detailed buffers: the bytes from the start that are sure to be defined after the launch.
  Sizes defined_starts;

  void merge(Doubts more);
};

class Run {
 public:
  Run(const Scope& scope, Setting setting, const Sizes& objects);

  /// Nothing if it takes too long, or if only some work-items reach a barrier.
  std::optional<Doubts> find_doubts();

 private:
  struct GivenUp {};
  struct Followed {
    std::size_t object = 0;
    std::uint64_t bytes = 0;
    std::uint64_t cell_bytes = 1;
    std::optional<BufferUse> use;  ///< For a detailed buffer, it takes the place of cells.
  };
  struct State {
    Items items;                   ///< Those that may be here.
    Items sure;                    ///< Those that are here whatever the data.
    std::vector<Value> variables;  ///< Of the function that runs, and then its result.
    std::vector<Cells> memory;     ///< For each object that is followed.
  };
  struct Frame {
    State returned;
    std::vector<State*> broken;
    std::vector<State*> continued;
    const State* switch_entry = nullptr;
    bool stands_alone = true;  ///< No call that has led here is part of a larger expression.
  };
  struct Groups {
    Slopes first{};
    Slopes count{1, 1, 1};

    double size() const { return static_cast<double>(count[0] * count[1]) * static_cast<double>(count[2]); }
  };

  // The launch, in run.cpp.
  void run_block();
  /// Ends the run of this block if a cut may make the value known, unless that place needs too many cuts.
  void cut_for(const Value& value, const Node& place);
  bool is_whole_launch() const { return setting_.space == AddressSpace::global; }
  /// From here on it follows loops only briefly, and makes no more cuts.
  bool is_late() const;
  void spend(std::size_t steps);

  // Statements, in statements.cpp.
  /// The paths of a statement have met again. Those that were sure before it are so now, unless they may have jumped.
  void meet_again(const Items& sure_before);
  void join(State& into, State other);
  bool covers(const State& before, const State& joined) const;
  /// Leaves those work-items in the state that may find the condition true, and returns the others.
  State branch(const Node& condition);
  State divide(const Value& condition);
  void execute_branching(const Node& statement);
  void execute(const Node& statement);
  void execute_round(const Node& loop, State& left);
  void execute_loop(const Node& loop);
  void execute_switch(const Node& statement);
  void declare(const Node& declaration);
  Value call(const Function& function, std::vector<Value> arguments, bool alone);

  // Expressions, in expressions.cpp.
  Arithmetic arithmetic() const { return {state_.items, count_, block_.count}; }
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
  void pass_barrier(const Node& call);
  void touch_anywhere(const Access& access, std::size_t followed);
  void touch_bytes(const Access& access, std::size_t followed, Who who, std::uint64_t begin, std::uint64_t end,
                   bool is_exact);

  const Scope& scope_;
  Setting setting_;
  std::size_t count_ = 1;
  Groups all_;
  Groups block_;
  double groups_done_ = 0;
  std::unordered_map<const Node*, int> cuts_;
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

/// Whether the call is a statement of its own, and not within an expression.
bool stands_alone(const Node& call);

}  // namespace cldiag::instrument::lockstep
