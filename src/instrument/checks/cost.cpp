#include "instrument/checks/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

using protocol::Work;

// These are somewhat above what two cores of a CPU need, which is less than any GPU with a watchdog gets through.
constexpr Work per_node{0.2e-9, 0};
constexpr Work per_builtin{4e-9, 0};
constexpr Work per_access{2e-9, 0};
constexpr Work per_guard{10e-9, 2};
constexpr Work per_shadow_update{60e-9, 16};
constexpr Work per_trace{40e-9, 0};
constexpr Work per_work_item{5e-9, 16};
constexpr Work unbounded{HUGE_VAL, HUGE_VAL};

Work operator+(const Work& a, const Work& b) { return {a.seconds + b.seconds, a.rounds + b.rounds}; }
Work operator*(double times, const Work& work) {
  return times == 0 ? Work{} : Work{times * work.seconds, times * work.rounds};
}

class WorkCounter {
 public:
  WorkCounter(const Subject& subject, const Insertions& insertions) : subject_(subject), insertions_(insertions) {
    for (const Access* access : subject.scope.accesses)
      by_operation_[access->operation] = of(access->operation) + of(*access);
    for (const auto& [number, use] : insertions.shadows) {
      const Object& object = subject.scope.objects[number];
      if (object.space == AddressSpace::private_) with_bits_.insert(object.variable);
    }
    for (const Function* function : subject.scope.functions)
      by_function_[function] = function->has_jumps ? unbounded : below(function->body);
  }

  Work of(const Function& function) const { return by_function_.at(&function); }

 private:
  Work of(const Node* operation) const {
    return by_operation_.contains(operation) ? by_operation_.at(operation) : Work{};
  }

  Work of(const Access& access) const {
    const auto found = insertions_.accesses.find(&access);
    const AccessHooks hooks = found != insertions_.accesses.end() ? found->second : AccessHooks{};
    const auto shadows = static_cast<double>(hooks.observers.size() + hooks.stores.size());
    // The length of a copy is an argument.
    if (access.form == Access::Form::range) return shadows > 0 ? unbounded : 1024 * per_access;
    const double words = std::ceil(static_cast<double>(access.layout().size) / 4);
    return (access.space == AddressSpace::private_ ? per_node : per_access) +
           (static_cast<double>(hooks.count()) - shadows) * per_guard + shadows * words * per_shadow_update;
  }

  /// Of clearing its bits, and the variable if that is small.
  Work of(const Variable& declared) const {
    const std::uint64_t bytes = with_bits_.contains(&declared) ? declared.type->layout().size : 0;
    const std::uint64_t rounds = (bytes + 31) / 32 + (bytes <= CLD_MOST_ZEROED_BYTES ? bytes : 0);
    return static_cast<double>(rounds) * (per_node + Work{0, 1});
  }

  /// Both branches of a condition count, since a group may take both.
  Work below(const Node& node) const {
    Work work = of(&node) + (node.is<BuiltinCall>() ? per_builtin : per_node);
    if (insertions_.traces.contains(&node)) work = work + per_trace;
    if (insertions_.operations.contains(&node)) work = work + per_builtin;
    if (node.is<Call>()) work = work + of(*node.as<Call>().callee);
    if (node.is<Declaration>()) work = work + of(*node.as<Declaration>().variable);
    if (is_collective(node) && !insertions_.predication.functions.empty()) work = work + per_shadow_update;
    if (!node.is<Loop>()) {
      for (const Node& child : node.children) work = work + below(child);
      return work;
    }
    const auto found = subject_.proofs.rounds.find(&node);
    const double rounds = found == subject_.proofs.rounds.end() ? 0 : found->second.value_or(HUGE_VAL);
    return below(node[0]) + (rounds + 1) * (below(node[1]) + Work{0, 1}) +
           rounds * (below(node[2]) + below(node[3]) + per_node);
  }

  const Subject& subject_;
  const Insertions& insertions_;
  std::unordered_map<const Node*, Work> by_operation_;
  std::map<const Function*, Work> by_function_;
  std::set<const Variable*> with_bits_;
};

}  // namespace

std::optional<Work> most_work(const Subject& subject, const Insertions& insertions) {
  if (!subject.proofs.complete) return std::nullopt;
  const WorkCounter counter(subject, insertions);
  Work most;
  for (const Function* kernel : subject.scope.kernels) {
    const Work work = counter.of(*kernel) + per_work_item;
    if (!std::isfinite(work.seconds) || !std::isfinite(work.rounds)) return std::nullopt;
    most = {std::max(most.seconds, work.seconds), std::max(most.rounds, work.rounds)};
  }
  return most;
}

double most_slowdown(const Insertions& insertions) {
  const auto has_records = [](const auto& entry) { return entry.second.cell_bytes > 0; };
  if (std::ranges::any_of(insertions.shadows, has_records) || !insertions.predication.functions.empty()) return 200;
  return insertions.shadows.empty() && insertions.traces.empty() ? 10 : 50;
}

}  // namespace cldiag::instrument
