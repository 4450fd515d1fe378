// Finds barriers that only some work-items of a group reach, without ever executing one.
//
// Where a condition that differs between work-items controls a barrier, the whole group takes that path. Those that
// would not have are switched off, and skip everything but the barrier, at which the group votes.
//
//   if (i < n) { a[i] = 1; barrier(F); }    becomes    off = !(i < n); if (!off) a[i] = 1; all_arrive(); off = 0;
#include <algorithm>

#include "instrument/analysis/dependence.hpp"
#include "instrument/checks/checks.hpp"

namespace cldiag::instrument {
namespace {

/// Of a loop, an if or a switch.
const Node& condition_in(const Node& statement) {
  return statement.is<Loop>() ? statement[Loop::condition] : statement[0];
}

class Planner {
 public:
  explicit Planner(const Subject& subject)
      : scope_(subject.scope), varying_(scope_, subject.proofs, differences_in_group(scope_), false) {}

  /// None if a barrier may diverge in a way that cannot be rewritten.
  std::optional<Predication> plan() {
    for (const Function* function : scope_.functions) {
      function->body.walk([&](const Node& node) {
        for (const Node* around = &node; is_collective_call(node) && around != nullptr; around = around->parent)
          whole_.collective.insert(around);
      });
    }
    for (auto function = scope_.functions.rbegin(); function != scope_.functions.rend(); ++function) {
      own_ = {};
      suspect_ = false;
      statement((*function)->body, entered_in_part_.contains(*function));
      const auto controlled = [&](const Node& node) { return is_collective_call(node) && varying_.of_control(node); };
      if ((*function)->has_jumps && (suspect_ || (*function)->body.any(controlled))) feasible_ = false;
      if (!suspect_) continue;
      whole_.functions.insert(*function);
      whole_.statements.merge(own_.statements);
      whole_.jumps.merge(own_.jumps);
    }
    return feasible_ ? std::optional(std::move(whole_)) : std::nullopt;
  }

 private:
  bool is_collective_call(const Node& node) const { return whole_.is_collective_call(node); }

  /// The breaks, continues and returns that leave the statement.
  static std::vector<const Node*> exits(const Node& statement) {
    std::vector<const Node*> jumps;
    statement.walk([&](const Node& node) {
      if (!node.is_exit()) return;
      const Node* around = &target_of(node);
      while (around != nullptr && around != &statement) around = around->parent;
      if (around == nullptr) jumps.push_back(&node);
    });
    return jumps;
  }

  bool some_leave(const Node& statement) const {
    const std::vector<const Node*> jumps = exits(statement);
    return std::any_of(jumps.begin(), jumps.end(), [&](const Node* jump) { return varying_.of_control(*jump); });
  }

  const Node& condition_of(const Node& jump) const {
    for (const Node* around = &jump; around != nullptr; around = around->parent) {
      const bool tests = around->is<If, Switch, Loop>();
      if (tests && varying_.of_condition(condition_in(*around))) return condition_in(*around);
    }
    return jump;
  }

  /// An argument that is evaluated by switched-off work-items too has to be harmless.
  static bool can_be_passed(const Node& argument) {
    const auto is_name = [](const Node& node) {
      return node.is<Load, Reference>() || (node.is<Member>() && !node.through_pointer());
    };
    return !argument.has(Type::Kind::record) || !argument.any([&](const Node& node) { return !is_name(node); });
  }

  /// Its collective calls are taken out and made before it, which must not change what they see.
  void expression(const Node& whole, bool in_part) {
    whole.walk([&](const Node& call) {
      if (!is_collective_call(call)) return;
      bool movable = !call.in_macro && std::all_of(call.children.begin(), call.children.end(), can_be_passed);
      for (const Node* inner = &call; inner != &whole; inner = inner->parent) {
        const Node& outer = *inner->parent;
        const bool in_order = outer.is<Conditional, Declarations>() || outer.is<Fallback>() || is_logical(outer.op()) ||
                              outer.op() == Operator::comma;
        movable = movable && !outer.is<StatementExpression>() && (!in_order || inner == &outer[0]);
      }
      if (in_part ? !movable : varying_.of_control(call) && !varying_.of_control(whole)) feasible_ = false;
      suspect_ = suspect_ || in_part;
      if (in_part && call.is<Call>()) entered_in_part_.insert(call.as<Call>().callee);
    });
  }

  bool leaf(const Node& node, bool in_part) {
    expression(node, in_part);
    if (node.is<Empty>() || (!in_part && !some_leave(node))) return in_part;
    own_.statements.insert(&node);
    for (const Node* jump : exits(node)) own_.jumps[jump] = &condition_of(*jump);
    return true;
  }

  /// `in_part` is whether some work-items may be switched off before it. Returns the same for its end.
  bool statement(const Node& node, bool in_part) {
    const bool is_loop = node.is<Loop>();
    if (node.is<CaseLabel>() || (node.is<Block>() && (whole_.collective.contains(&node) || node.parent == nullptr))) {
      for (const Node& child : node.children) in_part = statement(child, in_part);
      return in_part;
    }
    if (!whole_.collective.contains(&node) || !(is_loop || node.is<If, Switch>())) return leaf(node, in_part);
    if (is_loop) statement(node[Loop::start], in_part);
    const Node& condition = condition_in(node);
    const bool splits =
        in_part || varying_.of_condition(condition) || (!node.is<If>() && some_leave(node.children.back()));
    if (splits) own_.statements.insert(&node);
    if (splits && node.is<Switch>() && !whole_.collective.contains(&node[Switch::body])) feasible_ = false;
    expression(condition, is_loop ? splits : in_part);
    if (is_loop) expression(node[Loop::step], splits);
    bool after = false;
    for (std::size_t i = is_loop ? std::size_t{Loop::body} : 1; i < node.children.size(); ++i)
      after = statement(node[i], splits) || after;
    return splits ? in_part || !exits(node).empty() : after;
  }

  const Scope& scope_;
  Dependence varying_;
  Predication whole_;
  Predication own_;  ///< Of the function at hand. It counts only if one of its collective calls is suspect.
  std::set<const Function*> entered_in_part_;
  bool suspect_ = false;
  bool feasible_ = true;
};

}  // namespace

void check_barriers(const Subject& subject, Insertions& insertions) {
  const auto has_collective = [](const Function* function) { return !function->collectives.empty(); };
  if (std::none_of(subject.scope.functions.begin(), subject.scope.functions.end(), has_collective)) return;
  std::optional<Predication> predication = Planner(subject).plan();
  if (!predication) insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::barriers});
  if (!predication || predication->functions.empty()) return;
  insertions.predication = std::move(*predication);
  insertions.files.insert("barriers.cl");
}

}  // namespace cldiag::instrument
