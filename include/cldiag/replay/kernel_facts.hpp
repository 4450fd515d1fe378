// What Clang's unoptimised code for a captured kernel says about it.
#pragma once

#include <set>

#include "cldiag/evidence/capture.hpp"

namespace cldiag::replay {

/// A way in which two correct drivers may give different results, and which no check follows.
enum class Hazard {
  // These make a difference legal only for some data.
  signed_overflow,
  division,
  conversion,
  rounding,
  image_filter,
  address,
  device_macro,
  shared_flag,
  pointer_cast,
  promise,
  unset_part,
  returned_pointer,
  group_copy,
  // With these a difference is to be expected.
  fast_math,
  native_function,
  atomic_order,
  group_size,
  sub_group,
  aliased_restrict,
};
constexpr auto names(Hazard /*tag*/) {
  return name_list(
      "signed arithmetic, which is undefined if it overflows",
      "an integer division, which is unspecified for a divisor of 0",
      "a conversion to an integer, which is up to the driver for a value out of range",
      "floating-point arithmetic, whose rounding errors can grow beyond the tolerance",
      "reads of an image, whose filtering and conversion are not exact", "an address as a number",
      "a condition on a macro that differs between devices",
      "volatile memory, through which work-items may wait for each other",
      "a pointer cast or a reinterpretation, which can break the rules of aliasing, or make padding part of a result",
      "restrict in a function, or a promise to the optimiser, which must hold for all data",
      "a struct, union or 3-component vector with no initialiser, in whose copies an unset part goes unseen",
      "a function that returns a pointer, whose private variable may be gone by then",
      "an asynchronous copy, whose arguments must be the same for the whole work-group", "a fast-math option",
      "a native_ or half_ function, whose accuracy is up to the driver",
      "the result of an atomic operation, which depends on the order of the work-items",
      "the size of its work-group, which the launch leaves to the driver", "sub-groups, whose size is up to the driver",
      "restrict on an argument whose memory another argument shares");
}

struct Parameter {
  std::string name;
  std::string type;        ///< With typedefs resolved, such as "float4*".
  std::string qualifiers;  ///< Such as "restrict const".
};

struct KernelFacts {
  std::vector<Parameter> parameters;
  std::set<Hazard> hazards;
  std::set<std::string> warnings;  ///< Clang's names of those that point to undefined behaviour.
  bool has_loop = false;
  std::size_t code_hash = 0;
};

/// A Clang that is new enough; empty if there is none.
std::string optional_clang();

/// The arguments with which Clang reads this unit of a capture that is saved in `folder`.
Lines clang_arguments(const CapturedProgram& program, std::size_t unit, const std::string& folder);

/// The LLVM assembly of each unit, with Clang's messages before it. Nothing without Clang, and if a unit has an error.
std::optional<Lines> compile_units(const std::string& clang, const CapturedProgram& program, const Lines& options);

/// Nothing without Clang, for a binary, and if Clang does not accept the source or does not find the kernel in it.
std::optional<KernelFacts> read_kernel(const std::string& clang, const Capture& capture);

/// The same from the LLVM assembly of each unit, and Clang's messages before it.
std::optional<KernelFacts> facts_from_code(const Capture& capture, const Lines& modules);

/// Names the arguments, and gives each memory object the type of its elements.
void add_types(const std::optional<KernelFacts>& facts, Capture& capture);

}  // namespace cldiag::replay
