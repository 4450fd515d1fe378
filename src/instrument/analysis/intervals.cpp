#include "instrument/analysis/intervals.hpp"

#include <utility>

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;
using Bits = std::uint64_t;

class IntervalFinder {
 public:
  std::unordered_map<const Node*, Bits> intervals;

  Bits through_function(const Function& function, Bits before) {
    if (function.has_jumps) before = ~Bits{0};
    if (const auto known = results_.find({&function, before}); known != results_.end()) return known->second;
    const Bits outer_left = std::exchange(left_, 0);
    const Bits outer_always = std::exchange(always_, function.has_jumps ? before : 0);
    const Bits outer_returned = std::exchange(returned_, 0);
    const Bits after = through(function.body, before);
    left_ = outer_left;
    always_ = outer_always;
    return results_[{&function, before}] = after | std::exchange(returned_, outer_returned);
  }

 private:
  Bits through_loop(const Node& loop, Bits now) {
    const Bits outer_left = std::exchange(left_, 0);
    Bits head = through(loop[0], now);
    for (Bits before = 0; std::exchange(before, head) != head;) {
      const Bits tested = through(loop[1], head);
      const Bits after_body = through(loop[3], head | tested);
      head |= tested | through(loop[2], after_body | left_) | left_;
    }
    left_ = outer_left;
    return head;
  }

  /// The bits after the node. A jump is noted for its target, and then taken to fall through.
  Bits through(const Node& node, Bits now) {
    now |= always_;
    if (node.is(Kind::loop)) return through_loop(node, now);
    const bool branches = node.is(Kind::if_else) || node.is(Kind::conditional) || node.is(Kind::switch_on) ||
                          node.op == Operator::logical_and || node.op == Operator::logical_or;
    if (branches) {
      now = through(node[0], now);
      const Bits outer_entry = std::exchange(switch_entry_, node.is(Kind::switch_on) ? now : switch_entry_);
      Bits after = node.children.size() == 2 ? now : 0;
      for (std::size_t i = 1; i < node.children.size(); ++i) after |= through(node[i], now);
      switch_entry_ = outer_entry;
      return after | (node.is(Kind::switch_on) ? left_ : 0);
    }
    if (node.is(Kind::case_label)) now |= switch_entry_;
    Bits during = now;
    for (const Node& child : node.children) during |= now = through(child, now);
    if (node.is(Kind::load) || node.modifies() || node.is(Kind::builtin)) intervals[&node] |= during;
    if (node.is(Kind::break_out) || node.is(Kind::continue_loop)) left_ |= now;
    if (node.is(Kind::return_from)) returned_ |= now;
    if (node.is(Kind::call)) return through_function(*node.callee, now);
    if (!node.is(Builtin::Kind::barrier) || (fences_of(node).value_or(0) & 1) == 0) return now;
    return Bits{1} << barriers_.try_emplace(&node, (barriers_.size() + 1) % 64).first->second;
  }

  std::map<std::pair<const Function*, Bits>, Bits> results_;
  std::map<const Node*, std::size_t> barriers_;
  Bits left_ = 0;
  Bits returned_ = 0;
  Bits switch_entry_ = 0;
  Bits always_ = 0;
};

}  // namespace

std::optional<int> fences_of(const Node& call) {
  // The elements of a copy are visible to the whole group once it has waited for them.
  if (call.is(Builtin::Kind::wait_for_copies)) return 3;
  if (!call.is(Builtin::Kind::barrier)) return 0;
  // The flag for images counts as that for global memory.
  return call.value ? std::optional(static_cast<int>((*call.value & 3) | (*call.value & 4) >> 1)) : std::nullopt;
}

std::unordered_map<const Node*, std::uint64_t> barrier_intervals(const Scope& scope) {
  IntervalFinder finder;
  for (const Function* kernel : scope.kernels) finder.through_function(*kernel, 1);
  return std::move(finder.intervals);
}

}  // namespace cldiag::instrument
