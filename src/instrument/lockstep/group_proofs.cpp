#include "instrument/lockstep/group_proofs.hpp"

#include <algorithm>

#include "instrument/lockstep/conditions.hpp"

namespace cldiag::instrument {
namespace {

using lockstep::Sizes;

class GroupProver {
 public:
  GroupProver(const Scope& scope, const Launch* launch, const protocol::KernelChecks& wanted, Proofs& proofs)
      : scope_(scope), launch_(launch), wanted_(wanted), proofs_(proofs) {}

  void prove_private() {
    Sizes objects = lockstep::followable(scope_, launch_, AddressSpace::private_);
    std::set<std::size_t> doubted;
    for (const Access* access : lockstep::accesses_within(scope_, objects)) {
      const AccessProof& proof = proofs_.of(*access);
      std::set<std::size_t> touched = scope_.may_touch(*access);
      const auto starts_unset = [&](std::size_t one) { return !scope_.objects[one].variable->is_set_from_start(); };
      if (!proof.in_bounds || (wanted_.uninitialised && access->reads() && !proof.initialised &&
                               std::ranges::any_of(touched, starts_unset)))
        doubted.merge(touched);
    }
    std::erase_if(objects, [&](const auto& entry) { return !doubted.contains(entry.first); });
    const std::optional<lockstep::Doubts> doubts = run(AddressSpace::private_, objects);
    if (!doubts) return;
    for (const Access* access : lockstep::accesses_within(scope_, objects)) {
      AccessProof& proof = proofs_.accesses.at(access);
      proof.initialised = proof.initialised || !doubts->unwritten.contains(access);
    }
  }

  void prove_local() {
    const Sizes objects = lockstep::followable(scope_, launch_, AddressSpace::local);
    const std::vector<const Access*> within = lockstep::accesses_within(scope_, objects);
    const auto is_inside = [&](const Access* access) { return proofs_.of(*access).in_bounds; };
    if (!wanted_.races && !wanted_.uninitialised && std::ranges::all_of(within, is_inside)) return;
    if (objects.empty() || !lockstep::has_orderly_barriers(scope_, proofs_)) return;
    const std::optional<lockstep::Doubts> doubts = run(AddressSpace::local, objects);
    if (!doubts) return;
    for (const auto& [object, bytes] : objects) {
      if (!doubts->racing.contains(object)) proofs_.race_free.insert(object);
    }
    for (const Access* access : within) proofs_.accesses.at(access).reads_written = !doubts->unwritten.contains(access);
  }

 private:
  /// The doubts that leave a wanted check on the device.
  std::size_t weigh(const lockstep::Doubts& doubts) const {
    const auto is_open = [&](const Access* access) { return !proofs_.of(*access).in_bounds; };
    return static_cast<std::size_t>(std::ranges::count_if(doubts.outside, is_open)) +
           (wanted_.races ? doubts.racing.size() : 0) + (wanted_.uninitialised ? doubts.unwritten.size() : 0);
  }

  /// It tries without the scalars first, since such a proof also holds for later launches with other ones.
  std::optional<lockstep::Doubts> run(AddressSpace space, const Sizes& objects) {
    if (objects.empty()) return std::nullopt;
    std::optional<lockstep::Doubts> doubts = lockstep::Run(scope_, {space, launch_}, objects).find_doubts();
    if (launch_ != nullptr && doubts && weigh(*doubts) > 0) {
      std::optional<lockstep::Doubts> closer = lockstep::Run(scope_, {space, launch_, true}, objects).find_doubts();
      if (closer && weigh(*closer) < weigh(*doubts)) doubts = std::move(closer);
    }
    if (doubts) lockstep::take_in_bounds_and_operations(scope_, launch_, objects, *doubts, proofs_);
    return doubts;
  }

  const Scope& scope_;
  const Launch* launch_;
  const protocol::KernelChecks& wanted_;
  Proofs& proofs_;
};

}  // namespace

void add_group_proofs(const Scope& scope, const Launch* launch, const protocol::KernelChecks& wanted, Proofs& proofs) {
  if (!lockstep::can_run(scope)) return;
  GroupProver prover(scope, launch, wanted, proofs);
  prover.prove_private();
  if (lockstep::has_equal_groups(launch)) prover.prove_local();
}

}  // namespace cldiag::instrument
