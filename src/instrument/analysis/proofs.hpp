// What can be proved about a launch before it runs, from its sizes and its integer arguments. A loop's range is thus
// checked once, on the host, and the kernel keeps only the checks that depend on its data.
#pragma once

#include "cldiag/evidence/launch.hpp"
#include "instrument/analysis/range.hpp"
#include "instrument/analysis/scope.hpp"

namespace cldiag::instrument {

/// A sum or a product of 32-bit integers, with a result that its type does not hold.
struct Wrap {
  const Node* operation = nullptr;
  const Function* function = nullptr;
  std::int64_t value = 0;

  bool operator==(const Wrap&) const = default;
};

/// Each holds for every execution of the access. One that never runs has them all.
struct AccessProof {
  bool in_bounds = true;
  bool aligned = true;
  bool inside_members = true;
  bool initialised = true;      ///< It reads a private variable that has a value by then.
  std::optional<Range> offset;  ///< From the start of its object. None if it never runs.
  Wrap wrap;                    ///< One that the address depends on.
  bool reads_written = false;   ///< What it reads of local memory, it has written itself, or others before a barrier.
  std::uint64_t reach = 0;      ///< It stays within this many bytes from the start of its object.
};

struct Proofs {
  std::unordered_map<const Access*, AccessProof> accesses;
  /// The conditions that come out the same way every time.
  std::set<const Node*> constant_conditions;
  /// The functions with a result that may end without a return statement.
  std::set<const Function*> without_return;
  std::set<std::size_t> race_free;  ///< Objects.
  /// The buffers that the launch fills, each with the bytes from its start that are defined afterwards. It touches no
  /// other byte, and reads none of those before it is defined.
  std::map<std::size_t, std::uint64_t> filled;
  std::set<int> deciding_arguments;
  /// The most rounds of each loop that can run: infinity where a counter has no known limit, and none without one.
  std::map<const Node*, std::optional<double>> rounds;
  std::set<int> counting_arguments;  ///< Those bounds rest on these.
  bool complete = false;             ///< If not, the analysis gave up, and `rounds` says nothing.
  /// How many values each id takes; 0 where that is not known.
  Axes extents{};

  /// The integer operations that may overflow or divide by 0.
  std::set<const Node*> doubtful_operations;

  bool is_defined(const Node& operation) const {
    return complete && !operation.is<Conversion, BuiltinCall>() && !doubtful_operations.contains(&operation);
  }
  const AccessProof& of(const Access& access) const { return accesses.at(&access); }
};

/// Some of a launch's work-items: a run of ids on each axis.
struct WorkItems {
  Axes first{};
  Axes count{};
};

/// What the address of a buffer or of shared memory is sure to be a multiple of.
std::int64_t alignment_of(const Argument& argument);

/// The bytes from its start that are sure to be defined before the launch.
inline std::uint64_t defined_start_of(const Object& object, const Launch* launch) {
  if (launch == nullptr || !object.is_argument) return 0;
  return launch->arguments.at(object.variable->slot).defined_start.value_or(0);
}

/// Leaves every check to the device.
Proofs no_proofs(const Scope& scope);

/// Without a launch, it proves what holds for every launch. With `part`, slopes count from its first work-item.
Proofs prove(const Scope& scope, const Launch* launch, const WorkItems* part = nullptr);

}  // namespace cldiag::instrument
