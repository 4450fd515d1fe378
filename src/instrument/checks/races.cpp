// Finds data races in global and local memory, with a record in shadow memory for each cell.
//
//   x = a[i];    becomes    x = *(touch(&a[i], READ), &a[i]);
//   a[i] = x;    becomes    (v = (a[i] = x), touch(&a[i], hash(v)), v);
//
// An access gets no check if the launch's sizes show that no other work-item's access can meet it.
#include <algorithm>
#include <bit>

#include "cldiag/base/text.hpp"
#include "instrument/analysis/dependence.hpp"
#include "instrument/analysis/intervals.hpp"
#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

using Is = Builtin::Kind;
using protocol::SkippedCheck;

struct Candidate {
  const Access* access;
  std::set<std::size_t> objects;  ///< In global and local memory.
  Range offset;
  std::uint64_t intervals;
  std::int64_t colour;

  /// Other work-groups see it as a plain access.
  bool is_atomic_in_group_only() const {
    return access->kind == AccessKind::atomic && access->space != AddressSpace::local &&
           access->operation->as<BuiltinCall>().has_group_scope;
  }
};

bool is_atomic(const Node& node) { return node.is<BuiltinCall>() && node.builtin().is_atomic(); }

bool reinterprets_pointer(const Node& node) {
  return node.is<Conversion>() && node.is_pointer() && node[0].is_pointer() &&
         !is_alike(*node.type->element, *node[0].type->element);
}

/// Whether no two work-items can touch the same byte with these accesses. In local memory only one group counts.
bool are_apart(const Candidate& one, const Candidate& other, const Axes& extents, bool local) {
  const Range& a = one.offset;
  const Range& b = other.offset;
  const Layout a_layout = one.access->layout();
  const Layout b_layout = other.access->layout();
  if (!a.is_bounded() || !b.is_bounded() || !a_layout.exact || !b_layout.exact) return false;
  const auto a_bytes = static_cast<std::int64_t>(a_layout.size);
  const auto b_bytes = static_cast<std::int64_t>(b_layout.size);
  if (a.high + a_bytes <= b.low || b.high + b_bytes <= a.low) return true;
  if (a.slopes != b.slopes || extents.at(local ? 0 : 3) == 0) return false;
  // Each id must move the address further than everything that the ids with smaller steps can reach.
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (std::size_t axis = 0; axis < (local ? 3 : extents.size()); ++axis) {
    if (extents.at(axis) > 1) steps.emplace_back(std::abs(a.slopes.at(axis)), extents.at(axis));
  }
  std::sort(steps.begin(), steps.end());
  std::int64_t reach = std::max(a.rest_high + a_bytes, b.rest_high + b_bytes) - std::min(a.rest_low, b.rest_low);
  for (const auto& [step, count] : steps) {
    if (step < reach) return false;
    reach += step * (count - 1);
  }
  return true;
}

/// The largest cell that this access never covers only in part.
std::uint64_t cell_of(const Access& access) {
  const Type& type = *access.type;
  if (access.form == Access::Form::pixel) return CLD_PIXEL_BYTES;
  if (access.packed || (access.form == Access::Form::range && !access.operation->calls(Is::async_copy))) return 1;
  const bool in_parts = !access.lanes.empty() || type.has_padding();
  return in_parts ? type.smallest_part()
                  : std::max<std::uint64_t>(std::min(type.least_alignment(), type.layout().size), 1);
}

class RaceCheck {
 public:
  RaceCheck(const Subject& subject, Insertions& insertions)
      : subject_(subject), scope_(subject.scope), insertions_(insertions) {}

  void run() {
    find_candidates();
    std::vector<const Candidate*> hooked;
    for (const Candidate& one : candidates_) {
      const auto meets = [&](const Candidate& other) { return may_race(one, other); };
      if (std::any_of(candidates_.begin(), candidates_.end(), meets)) hooked.push_back(&one);
    }
    if (!hooked.empty()) leave_out_synchronised(hooked);
    for (const Candidate* candidate : hooked) add_hooks(*candidate);
    if (!hooked.empty()) count_barriers();
  }

 private:
  bool is_local(std::size_t object) const { return scope_.objects[object].space == AddressSpace::local; }

  bool any_call(const std::function<bool(const Node&)>& test) const {
    const auto holds = [&](const Function* function) { return function->body.any(test); };
    return std::any_of(scope_.functions.begin(), scope_.functions.end(), holds);
  }

  /// OpenCL 1.2 has no atomic load. A volatile load stands for one, and so does a load whose value a compare-and-swap
  /// confirms: it gives the expected value, or decides whether the swap is tried.
  bool stands_for_atomic_load(const Candidate& load) const {
    std::optional<Dependence> on_load;
    return std::any_of(candidates_.begin(), candidates_.end(), [&](const Candidate& atomic) {
      const Node& call = *atomic.access->operation;
      const auto shared = [&](std::size_t object) { return load.objects.contains(object); };
      if (atomic.access->kind != AccessKind::atomic || std::ranges::none_of(atomic.objects, shared)) return false;
      if (load.access->type->is_volatile) return true;
      if (!call.calls(Is::compare_exchange)) return false;
      if (!on_load)
        on_load.emplace(
            scope_, subject_.proofs, [&](const Node& node) { return &node == load.access->operation; }, false);
      return on_load->of_value(call[1].is_pointer() ? call : call[1]) || on_load->of_control(call);
    });
  }

  void find_candidates() {
    const std::unordered_map<const Node*, std::uint64_t> intervals = barrier_intervals(scope_);
    for (const Access* access : scope_.accesses) {
      if (access->form == Access::Form::pixel && !scope_.locates(*access)) {
        if (access->writes()) insertions_.skipped_checks.insert({SkippedCheck::Kind::image_races});
        continue;
      }
      std::set<std::size_t> objects = scope_.may_touch(*access);
      std::erase_if(objects, [&](std::size_t object) {
        // A buffer can be one argument's constant memory and another's global memory.
        const Object& one = scope_.objects[object];
        return subject_.proofs.race_free.contains(object) ||
               (!is_local(object) && one.space != AddressSpace::global && !one.is_argument);
      });
      const std::optional<Range>& offset = subject_.proofs.of(*access).offset;
      if (objects.empty() || !offset) continue;
      const std::int64_t colour = access->kind != AccessKind::atomic ? (access->writes() ? CLD_ANY_VALUE : CLD_READ)
                                  : access->writes()                 ? CLD_ATOMIC
                                                                     : CLD_ATOMIC_READ;
      candidates_.push_back(
          {access, std::move(objects), *offset,
           // No barrier completes an asynchronous copy.
           access->operation->calls(Is::async_copy) ? ~std::uint64_t{0} : intervals.at(access->operation), colour});
    }
    const auto has_atomic = [](const Candidate& one) { return one.colour == CLD_ATOMIC; };
    if (std::none_of(candidates_.begin(), candidates_.end(), has_atomic)) return;
    for (Candidate& candidate : candidates_) {
      if (candidate.colour == CLD_READ && stands_for_atomic_load(candidate)) candidate.colour = CLD_ATOMIC_READ;
    }
  }

  bool may_race(const Candidate& one, const Candidate& other) const {
    const auto [low, high] = std::minmax(one.colour, other.colour);
    const bool too_narrow = (one.is_atomic_in_group_only() || other.is_atomic_in_group_only()) && high == CLD_ATOMIC;
    if (high < CLD_ANY_VALUE && (low == high || low == CLD_ATOMIC_READ) && !too_narrow) return false;
    for (const std::size_t a : one.objects) {
      for (const std::size_t b : other.objects) {
        const Object& first = scope_.objects[a];
        const Object& second = scope_.objects[b];
        const Argument* x = subject_.argument_of(first);
        const Argument* y = subject_.argument_of(second);
        const bool may_alias = first.is_argument && second.is_argument && !is_local(a) && !is_local(b) &&
                               is_image(*first.variable->type) == is_image(*second.variable->type) &&
                               (x == nullptr || x->allocation == y->allocation);
        if ((a != b && !may_alias) || (is_local(a) && (one.intervals & other.intervals) == 0)) continue;
        const bool same_start = a == b || (x != nullptr && x->offset == y->offset);
        if (!same_start || !are_apart(one, other, subject_.proofs.extents, is_local(a))) return true;
      }
    }
    return false;
  }

  /// A fence and an atomic operation can order two work-items, which a record cannot follow.
  void leave_out_synchronised(std::vector<const Candidate*>& hooked) {
    const auto fences = [](const Node& node) {
      const bool ordered_atomic = is_atomic(node) && contains(node[0].as_written().type->element->name, "atomic_");
      return node.calls(Is::fence) || ordered_atomic || (node.calls(Is::barrier) && fences_of(node).value_or(2) >= 2);
    };
    if (!any_call(is_atomic) || !any_call(fences)) return;
    const bool local_atomics = any_call([](const Node& node) {
      return is_atomic(node) && pointee_space(node[0].as_written()) != AddressSpace::global;
    });
    std::set<const Node*> atomic_loads;
    for (const Candidate& candidate : candidates_) {
      if (candidate.colour == CLD_ATOMIC_READ) atomic_loads.insert(candidate.access->operation);
    }
    const Dependence on_atomics(
        scope_, subject_.proofs, [&](const Node& node) { return is_atomic(node) || atomic_loads.contains(&node); },
        true);
    const auto synchronised = [&](const Candidate* candidate) {
      const Access& access = *candidate->access;
      if (access.kind == AccessKind::atomic || (access.space == AddressSpace::local && !local_atomics)) return false;
      return on_atomics.of_control(*access.operation) || (!access.writes() && on_atomics.of_value(*access.target));
    };
    if (std::erase_if(hooked, synchronised) > 0)
      insertions_.skipped_checks.insert({SkippedCheck::Kind::ordered_by_atomics});
  }

  /// A struct that is only ever touched as a whole needs fewer records than its members would.
  std::uint64_t cell_in(const Object& object, const Access& access) const {
    const Layout layout = access.type->layout();
    const bool is_whole_element = object.is_argument && access.form == Access::Form::lvalue && layout.exact &&
                                  access.type->is(Type::Kind::record) && !access.type->has_padding() &&
                                  is_alike(*access.type, *object.variable->type->element) && layout.size > 0 &&
                                  !scope_.targets_of(access).unknown && !any_call(reinterprets_pointer);
    return is_whole_element ? std::uint64_t{1} << std::countr_zero(layout.size) : cell_of(access);
  }

  void add_hooks(const Candidate& candidate) {
    const Access& access = *candidate.access;
    AccessHooks& hooks = insertions_.accesses[&access];
    if (access.operation->calls(Is::async_copy)) {
      hooks.observers.push_back({"__cld_race_copy",
                                 {Operand::context, Operand::site, Operand::origin, Operand::address, Operand::count,
                                  Operand::step, Operand::stride, candidate.colour}});
    } else {
      (access.kind == AccessKind::store ? hooks.stores : hooks.observers)
          .push_back(
              {"__cld_race",
               {Operand::context, Operand::site, Operand::origin, Operand::address, Operand::bytes, Operand::stride,
                candidate.colour | (candidate.is_atomic_in_group_only() ? CLD_GROUP_SCOPE : 0), Operand::value}});
      insertions_.races.two_records = insertions_.races.two_records || candidate.is_atomic_in_group_only();
    }
    for (const std::size_t number : candidate.objects) {
      const Object& object = scope_.objects[number];
      protocol::ShadowUse& use = insertions_.shadows[number];
      const Type* whole = object.is_argument ? object.variable->type->element : object.variable->type;
      const std::uint64_t aligned_to = object.is_argument && !is_local(number) ? 128 : whole->least_alignment();
      use.cell_bytes =
          std::min({use.cell_bytes == 0 ? aligned_to : use.cell_bytes, cell_in(object, access), aligned_to});
      use.may_race_alone = use.may_race_alone || access.writes();
    }
  }

  void count_barriers() {
    const auto is_global = [&](const auto& entry) { return entry.second.cell_bytes > 0 && !is_local(entry.first); };
    const bool in_global_memory = std::any_of(insertions_.shadows.begin(), insertions_.shadows.end(), is_global);
    int copies = 0;
    any_call([&](const Node& node) { return node.calls(Is::async_copy) && ++copies > 1; });
    const bool outlasts_barriers =
        copies > 1 || (copies > 0 && any_call([](const Node& node) { return node.calls(Is::barrier); }));
    if (outlasts_barriers) insertions_.switches.insert("__CLD_COPIES");
    for (const Function* function : scope_.functions) {
      for (const Node* call : function->collectives) {
        const std::optional<int> fences = fences_of(*call);
        if (fences == 0) continue;
        insertions_.collectives[call].push_back({"__cld_pass_barrier", {Operand::context, Operand::fences}});
        if (outlasts_barriers)
          insertions_.collectives[call].push_back(
              {call->calls(Is::barrier) ? "__cld_go_on_copying" : "__cld_end_copies", {Operand::context}});
        insertions_.races.two_records = insertions_.races.two_records || (in_global_memory && fences != 1);
      }
    }
    insertions_.races.sub_groups = any_call([](const Node& node) { return node.calls(Is::sub_group_barrier); });
    insertions_.races.spare_owner =
        insertions_.races.sub_groups || any_call([](const Node& node) { return node.calls(Is::async_copy); });
    if (insertions_.races.sub_groups) insertions_.skipped_checks.insert({SkippedCheck::Kind::inside_sub_groups});
    insertions_.files.insert("races.cl");
  }

  const Subject& subject_;
  const Scope& scope_;
  Insertions& insertions_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void check_races(const Subject& subject, Insertions& insertions) { RaceCheck(subject, insertions).run(); }

}  // namespace cldiag::instrument
