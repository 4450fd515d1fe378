#include "instrument/lockstep/launch_proofs.hpp"

#include <algorithm>
#include <numeric>

#include "instrument/analysis/dependence.hpp"
#include "instrument/lockstep/conditions.hpp"

namespace cldiag::instrument {
namespace {

/// Where the driver chooses the groups, or they are unequal or too large, the run makes up its own.
Launch in_equal_groups(Launch launch) {
  if (lockstep::has_equal_groups(&launch)) return launch;
  launch.local_size.assign(launch.global_size.size(), 1);
  launch.local_size.front() = std::gcd(launch.global_size.front(), std::uint64_t{64});
  return launch;
}

bool is_data_or_of_group(const Node& node) { return is_data(node) || depends_on_groups(node); }

/// Of an access to buffers. One that never runs reaches nowhere.
std::uint64_t reach_of(const Access& access, const lockstep::Doubts& doubts) {
  if (doubts.outside.contains(&access)) return UINT64_MAX;
  return doubts.reach.contains(&access) ? doubts.reach.at(&access) : 0;
}

class LaunchProver {
 public:
  LaunchProver(const Scope& scope, const Launch& launch, const OpenChecks& open, Proofs& proofs)
      : scope_(scope),
        launch_(in_equal_groups(launch)),
        knows_groups_(lockstep::has_equal_groups(&launch)),
        open_(open),
        proofs_(proofs),
        on_data_(scope, proofs, knows_groups_ ? is_data : is_data_or_of_group, false) {
    for (const Access* access : scope.accesses) {
      for (const std::size_t object : scope.may_touch(*access)) accesses_[object].push_back(access);
    }
  }

  bool prove() {
    choose_objects();
    const auto may_be_known = [&](const Node* operation) { return !on_data_.of_value(*operation); };
    if (objects_.empty() && std::ranges::none_of(open_.operations, may_be_known)) return false;
    const std::optional<lockstep::Doubts> doubts =
        lockstep::Run(scope_, {AddressSpace::global, &launch_, true, detailed_, knows_groups_}, objects_).find_doubts();
    if (!doubts) return false;
    // A proof that spares nothing would only tie the kernel's form to more of its scalars.
    Proofs closer = proofs_;
    take_in(*doubts, closer);
    if (!spares_a_check(closer)) return false;
    proofs_ = std::move(closer);
    return true;
  }

 private:
  bool has_known_address(const Access* access) const { return !on_data_.of_value(*access->target); }

  std::uint64_t defined_start(std::size_t number) const { return defined_start_of(scope_.objects[number], &launch_); }

  /// Whether the kernel can reach the buffer only through this argument.
  bool is_unshared(std::size_t number) const {
    const auto allocation_of = [&](std::size_t one) -> std::uint64_t {
      const Object& object = scope_.objects[one];
      return object.is_argument ? launch_.arguments.at(object.variable->slot).allocation : 0;
    };
    const auto is_same = [&](const auto& entry) { return allocation_of(entry.first) == allocation_of(number); };
    return allocation_of(number) != 0 && std::ranges::count_if(accesses_, is_same) == 1;
  }

  bool may_lose_its_shadow(std::size_t number) const {
    const std::vector<const Access*>& accesses = accesses_.at(number);
    return (open_.races.contains(number) || open_.unset.contains(number)) &&
           std::ranges::any_of(accesses, &Access::writes) &&
           std::ranges::all_of(accesses, [&](const Access* access) { return has_known_address(access); }) &&
           (scope_.objects[number].space == AddressSpace::local || is_unshared(number));
  }

  void choose_objects() {
    for (const AddressSpace space : {AddressSpace::global, AddressSpace::constant, AddressSpace::local}) {
      lockstep::Sizes sizes = lockstep::followable(scope_, &launch_, space);
      std::erase_if(sizes, [&](const auto& entry) {
        const auto may_be_inside = [&](const Access* one) {
          const std::uint64_t defined = open_.unset.contains(entry.first) ? defined_start(entry.first) : 0;
          return (open_.bounds.contains(one) || (defined > 0 && proofs_.of(*one).reach > defined)) &&
                 has_known_address(one);
        };
        if (!accesses_.contains(entry.first)) return true;
        if (may_lose_its_shadow(entry.first)) detailed_.insert(entry.first);
        return !detailed_.contains(entry.first) && std::ranges::none_of(accesses_.at(entry.first), may_be_inside);
      });
      if (space != AddressSpace::local ||
          (!sizes.empty() && knows_groups_ && lockstep::has_orderly_barriers(scope_, proofs_)))
        objects_.merge(sizes);
    }
  }

  void take_in(const lockstep::Doubts& doubts, Proofs& proofs) const {
    lockstep::take_in_bounds_and_operations(scope_, &launch_, objects_, doubts, proofs);
    const auto reads_unset = [&](const Access* access) { return doubts.unwritten.contains(access); };
    for (const Access* access : lockstep::accesses_within(scope_, objects_)) {
      AccessProof& proof = proofs.accesses.at(access);
      if (access->space == AddressSpace::local && !reads_unset(access)) proof.reads_written = true;
      if (access->space != AddressSpace::global && access->space != AddressSpace::constant) continue;
      proof.reach = std::min(proof.reach, reach_of(*access, doubts));
      proof.aligned = proof.aligned || (!doubts.outside.contains(access) && !doubts.misaligned.contains(access));
    }
    for (const auto& [number, bytes] : objects_) {
      if (!doubts.racing.contains(number)) proofs.race_free.insert(number);
    }
    for (const auto& [number, end] : doubts.defined_starts) {
      if (is_filled(number, end, doubts)) proofs.filled[number] = end;
    }
  }

  /// Whether the launch only makes the buffer defined up to `end`, and the layer can note that exactly.
  bool is_filled(std::size_t number, std::uint64_t end, const lockstep::Doubts& doubts) const {
    const Object& object = scope_.objects[number];
    // The layer takes all of a block of shared memory for written, also what lies before the pointer.
    if (!object.is_argument || launch_.arguments.at(object.variable->slot).kind != ArgumentKind::buffer) return false;
    const Argument& argument = launch_.arguments.at(object.variable->slot);
    const bool is_whole = end == argument.bytes;
    const auto fits = [&](const Access* access) {
      const std::uint64_t reach = reach_of(*access, doubts);
      return reach <= defined_start(number) || (!doubts.unwritten.contains(access) && (is_whole || reach <= end));
    };
    return (is_whole || (argument.defined_start && (!argument.has_bits || end == defined_start(number)))) &&
           std::ranges::all_of(accesses_.at(number), fits);
  }

  bool spares_a_check(const Proofs& closer) const {
    const auto reads_written = [&](const Access* access) {
      return !access->reads() || closer.of(*access).reads_written;
    };
    const auto is_set = [&](std::size_t one) {
      const auto now_stays_in_start = [&](const Access* access) {
        return closer.of(*access).reach <= defined_start(one) && proofs_.of(*access).reach > defined_start(one);
      };
      return scope_.objects[one].space == AddressSpace::local
                 ? std::ranges::all_of(accesses_.at(one), reads_written)
                 : closer.filled.contains(one) || std::ranges::any_of(accesses_.at(one), now_stays_in_start);
    };
    const auto is_now_safe = [&](const Access* one) {
      return closer.of(*one).in_bounds && (!proofs_.of(*one).in_bounds || closer.of(*one).aligned);
    };
    return std::ranges::any_of(open_.bounds, is_now_safe) ||
           std::ranges::any_of(open_.operations, [&](const Node* one) { return closer.is_defined(*one); }) ||
           std::ranges::any_of(open_.races, [&](std::size_t one) { return closer.race_free.contains(one); }) ||
           std::ranges::any_of(open_.unset, is_set);
  }

  const Scope& scope_;
  const Launch launch_;
  const bool knows_groups_;
  const OpenChecks& open_;
  Proofs& proofs_;
  const Dependence on_data_;
  std::map<std::size_t, std::vector<const Access*>> accesses_;  ///< By the objects that they may touch.
  lockstep::Sizes objects_;
  std::set<std::size_t> detailed_;
};

}  // namespace

bool add_launch_proofs(const Scope& scope, const Launch& launch, const OpenChecks& open, Proofs& proofs) {
  return lockstep::can_run(scope) && launch.work_items() > 0 && LaunchProver(scope, launch, open, proofs).prove();
}

}  // namespace cldiag::instrument
