#include "instrument/lockstep/group_proofs.hpp"

#include <algorithm>

#include "instrument/analysis/dependence.hpp"
#include "instrument/lockstep/run.hpp"

namespace cldiag::instrument {
namespace {

using Sizes = std::map<std::size_t, std::uint64_t>;

/// Whether the access is the only one of its node, and has a fixed size.
bool is_single(const Access& access) {
  const Node& operation = *access.operation;
  const bool has_two = operation.calls(Builtin::Kind::compare_exchange) && operation[1].is_pointer();
  return access.form == Access::Form::lvalue || (access.form == Access::Form::pointer && !has_two);
}

/// The objects of that space whose every access the run can follow.
Sizes followable(const Scope& scope, const Launch* launch, AddressSpace space) {
  constexpr std::uint64_t most_bytes = 256 << 10;
  Sizes sizes;
  for (std::size_t i = 0; i < scope.objects.size(); ++i) {
    const Object& object = scope.objects[i];
    if (object.space != space || object.variable == nullptr) continue;
    if (object.variable->is_parameter != object.is_argument) continue;
    const Layout layout = object.is_argument ? Layout{launch->arguments.at(object.variable->slot).bytes, 1, true}
                                             : object.variable->type->layout();
    if (layout.exact && layout.size > 0 && (layout.size <= most_bytes || space == AddressSpace::global))
      sizes[i] = layout.size;
  }
  for (const Access* access : scope.accesses) {
    for (const std::size_t object : is_single(*access) ? std::set<std::size_t>() : scope.may_touch(*access))
      sizes.erase(object);
  }
  return sizes;
}

bool has_equal_groups(const Launch* launch) {
  if (launch == nullptr || launch->local_size.empty() || launch->group_size() - 1 >= lockstep::most_items) return false;
  return std::ranges::equal(launch->global_size, launch->local_size,
                            [](std::uint64_t global, std::uint64_t local) { return global % local == 0; });
}

/// Whether all work-items reach each barrier together, and no access has an open order with one.
bool has_orderly_barriers(const Scope& scope, const Proofs& proofs) {
  const Dependence varying(scope, proofs, differences_in_group(scope), false);
  std::set<const Function*> waiting;
  const auto waits = [&](const Node& node) {
    return node.calls(Builtin::Kind::barrier) || (node.is<Call>() && waiting.contains(node.as<Call>().callee));
  };
  const auto may_touch_local = [](const Node& node) {
    return node.is<Call>() ||
           (node.type != nullptr && node.type->space != AddressSpace::none &&
            node.type->space != AddressSpace::private_ && node.type->space != AddressSpace::global) ||
           (node.is<BuiltinCall>() && std::ranges::any_of(node.children, &Node::is_pointer));
  };
  const auto is_disorderly = [&](const Node& node) {
    if (!waits(node)) return false;
    for (const Node* part = &node; !part->parent->is_statement(); part = part->parent) {
      const Node& whole = *part->parent;
      const bool stores_later = whole.is<Assignment>() && whole.op() == Operator::none && whole[0].is<Reference>();
      for (const Node& other : whole.children) {
        if (&other != part && !stores_later && other.any(may_touch_local)) return true;
      }
    }
    return varying.of_control(node);
  };
  for (const Function* function : scope.functions) {
    if (function->body.any(is_disorderly)) return false;
    if (function->body.any(waits)) waiting.insert(function);
  }
  return true;
}

void note_arguments(const lockstep::Doubts& doubts, const Launch* launch, Proofs& proofs) {
  for (int i = 0; launch != nullptr && i < std::ssize(launch->arguments); ++i) {
    if ((doubts.arguments >> std::min(i, 63) & 1) != 0) proofs.deciding_arguments.insert(i);
  }
}

bool can_run(const Scope& scope) {
  return scope.kernels.size() == 1 && !scope.calls_unknown_function() &&
         std::ranges::none_of(scope.functions, &Function::has_jumps);
}

class GroupProver {
 public:
  GroupProver(const Scope& scope, const Launch* launch, const protocol::KernelChecks& wanted, Proofs& proofs)
      : scope_(scope), launch_(launch), wanted_(wanted), proofs_(proofs) {}

  void prove_private() {
    Sizes objects = followable(scope_, launch_, AddressSpace::private_);
    std::set<std::size_t> doubted;
    for (const Access* access : accesses_within(objects)) {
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
    for (const Access* access : accesses_within(objects)) {
      AccessProof& proof = proofs_.accesses.at(access);
      proof.initialised = proof.initialised || !doubts->unwritten.contains(access);
    }
  }

  void prove_local() {
    const Sizes objects = followable(scope_, launch_, AddressSpace::local);
    const std::vector<const Access*> within = accesses_within(objects);
    const auto is_inside = [&](const Access* access) { return proofs_.of(*access).in_bounds; };
    if (!wanted_.races && !wanted_.uninitialised && std::ranges::all_of(within, is_inside)) return;
    if (objects.empty() || !has_orderly_barriers(scope_, proofs_)) return;
    const std::optional<lockstep::Doubts> doubts = run(AddressSpace::local, objects);
    if (!doubts) return;
    for (const auto& [object, bytes] : objects) {
      if (!doubts->racing.contains(object)) proofs_.race_free.insert(object);
    }
    for (const Access* access : within) proofs_.accesses.at(access).reads_written = !doubts->unwritten.contains(access);
  }

 private:
  /// Those that can touch nothing else.
  std::vector<const Access*> accesses_within(const Sizes& objects) const {
    std::vector<const Access*> found;
    for (const Access* access : scope_.accesses) {
      const Targets targets = scope_.targets_of(*access);
      if (!targets.unknown && !targets.objects.empty() &&
          std::ranges::all_of(targets.objects, [&](std::size_t one) { return objects.contains(one); }))
        found.push_back(access);
    }
    return found;
  }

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
    if (!doubts) return std::nullopt;
    for (const Access* access : accesses_within(objects))
      proofs_.accesses.at(access).in_bounds = proofs_.of(*access).in_bounds || !doubts->outside.contains(access);
    std::erase_if(proofs_.doubtful_operations, [&](const Node* one) { return !doubts->operations.contains(one); });
    note_arguments(*doubts, launch_, proofs_);
    return doubts;
  }

  const Scope& scope_;
  const Launch* launch_;
  const protocol::KernelChecks& wanted_;
  Proofs& proofs_;
};

}  // namespace

void add_group_proofs(const Scope& scope, const Launch* launch, const protocol::KernelChecks& wanted, Proofs& proofs) {
  if (!can_run(scope)) return;
  GroupProver prover(scope, launch, wanted, proofs);
  prover.prove_private();
  if (has_equal_groups(launch)) prover.prove_local();
}

bool add_buffer_proofs(const Scope& scope, const Launch* launch, const std::set<std::size_t>& objects, Proofs& proofs) {
  if (objects.empty() || !can_run(scope) || !has_equal_groups(launch)) return false;
  Sizes buffers = followable(scope, launch, AddressSpace::global);
  std::erase_if(buffers, [&](const auto& entry) {
    const Object& object = scope.objects[entry.first];
    if (!objects.contains(entry.first) || !object.is_argument || is_image(*object.variable->type)) return true;
    const std::uint64_t allocation = launch->arguments.at(object.variable->slot).allocation;
    return allocation == 0 || std::ranges::count(launch->arguments, allocation, &Argument::allocation) > 1;
  });
  if (buffers.empty()) return false;
  const std::optional<lockstep::Doubts> doubts =
      lockstep::Run(scope, {AddressSpace::global, launch, true}, buffers).find_doubts();
  if (!doubts || doubts->racing.size() == buffers.size()) return false;
  for (const auto& [object, bytes] : buffers) {
    if (!doubts->racing.contains(object)) proofs.race_free.insert(object);
  }
  note_arguments(*doubts, launch, proofs);
  return true;
}

}  // namespace cldiag::instrument
