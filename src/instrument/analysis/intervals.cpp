#include "instrument/analysis/intervals.hpp"

#include <utility>

namespace cldiag::instrument {
namespace {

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
    Bits head = through(loop[Loop::start], now);
    for (Bits before = 0; std::exchange(before, head) != head;) {
      const Bits tested = through(loop[Loop::condition], head);
      const Bits after_body = through(loop[Loop::body], head | tested);
      head |= tested | through(loop[Loop::step], after_body | left_) | left_;
    }
    left_ = outer_left;
    return head;
  }

  /// The bits after the node. A jump is noted for its target, and then taken to fall through.
  Bits through(const Node& node, Bits now) {
    now |= always_;
    if (node.is<Loop>()) return through_loop(node, now);
    if (node.is_branch()) {
      now = through(node[0], now);
      const Bits outer_entry = std::exchange(switch_entry_, node.is<Switch>() ? now : switch_entry_);
      Bits after = node.children.size() == 2 ? now : 0;
      for (std::size_t i = 1; i < node.children.size(); ++i) after |= through(node[i], now);
      switch_entry_ = outer_entry;
      return after | (node.is<Switch>() ? left_ : 0);
    }
    if (node.is<CaseLabel>()) now |= switch_entry_;
    Bits during = now;
    for (const Node& child : node.children) during |= now = through(child, now);
    if (node.is<Load>() || node.modifies() || node.is<BuiltinCall>()) intervals[&node] |= during;
    if (node.is<Break, Continue>()) left_ |= now;
    if (node.is<Return>()) returned_ |= now;
    if (node.is<Call>()) return through_function(*node.as<Call>().callee, now);
    if (!node.calls(Builtin::Kind::barrier) || (fences_of(node).value_or(0) & 1) == 0) return now;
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
  if (call.calls(Builtin::Kind::wait_for_copies)) return 3;
  if (!call.calls(Builtin::Kind::barrier)) return 0;
  // The flag for images counts as that for global memory.
  const std::optional<std::int64_t> flags = call.as<BuiltinCall>().fence_flags;
  return flags ? std::optional(static_cast<int>((*flags & 3) | (*flags & 4) >> 1)) : std::nullopt;
}

std::unordered_map<const Node*, std::uint64_t> barrier_intervals(const Scope& scope) {
  IntervalFinder finder;
  for (const Function* kernel : scope.kernels) finder.through_function(*kernel, 1);
  return std::move(finder.intervals);
}

}  // namespace cldiag::instrument
