#pragma once

#include <functional>
#include <unordered_set>

#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument {

/// Which values depend on some sources, and which code runs or not depending on them. It ignores the order of
/// statements and does not tell the calls of one function apart, so it errs toward dependence.
class Dependence {
 public:
  using IsSource = std::function<bool(const Node&)>;

  /// With `waits`, whatever follows a loop that depends on a source does so too.
  Dependence(const Scope& scope, const Proofs& proofs, IsSource is_source, bool waits);

  bool of_value(const Node& node) const { return values_.contains(&node); }
  bool of_control(const Node& node) const { return controlled_.contains(&node); }
  /// A condition that the launch decides depends on nothing.
  bool of_condition(const Node& node) const { return of_value(node) && !proofs_.constant_conditions.contains(&node); }

 private:
  bool visit(const Node& node, bool controlled);
  bool visit_children(const Node& node, bool controlled);
  bool visit_branch(const Node& node, bool controlled);
  void visit_loop(const Node& loop, bool controlled);
  void visit_jump(const Node& jump, bool controlled);
  bool visit_call(const Node& call, bool controlled);
  bool visit_builtin(const Node& call, bool controlled);
  /// What a pointer may lead into, or what holds an lvalue.
  std::vector<const void*> behind(const Node& pointer) const;
  std::vector<const void*> holding(const Node& lvalue) const;
  bool any_marked(const std::vector<const void*>& places) const;

  const Scope& scope_;
  const Proofs& proofs_;
  IsSource is_source_;
  bool waits_;
  std::unordered_set<const Node*> values_;
  std::unordered_set<const Node*> controlled_;
  /// Variables and objects with dependent values, functions with dependent results, and loops with dependent ends.
  std::unordered_set<const void*> marked_;
  std::set<const Function*> controlled_functions_;
  std::set<const Function*> waiting_functions_;
  const Function* function_ = nullptr;
  bool rest_is_controlled_ = false;
};

/// The operations whose results can differ between the work-items of a group, whatever their operands.
Dependence::IsSource differences_in_group(const Scope& scope);

/// A value that no proof follows.
bool is_data(const Node& node);

/// The loop or the switch that a break or a continue leaves, or the function's body for a return.
const Node& target_of(const Node& jump);

}  // namespace cldiag::instrument
