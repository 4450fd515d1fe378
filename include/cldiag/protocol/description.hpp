// What the worker tells everyone else about a kernel. Nothing in it is particular to one language.
#pragma once

#include <map>

#include "cldiag/base/intervals.hpp"
#include "cldiag/evidence/launch.hpp"
#include "cldiag/protocol/kernel_checks.hpp"

namespace cldiag::protocol {

/// A way in which two correct drivers may give different results, and which no check follows.
enum class Hazard {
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
  fast_math,
  native_function,
  atomic_order,
  group_size,
  sub_group,
  aliased_restrict,
  contraction,  ///< A case of `rounding`.
  fourth_lane,  ///< A case of `pointer_cast`.
  multiply24,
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
      "restrict on an argument whose memory another argument shares",
      "a floating-point product, which may be fused with a sum",
      "a 3-component vector whose fourth lane may become part of a result",
      "mul24 or mad24, whose result is up to the driver for a factor beyond 24 bits");
}

/// With these a difference is to be expected. The others make one legal only for some data.
constexpr bool usually_differs(Hazard hazard) {
  using enum Hazard;
  return hazard == fast_math || hazard == native_function || hazard == atomic_order || hazard == group_size ||
         hazard == sub_group || hazard == aliased_restrict;
}

/// Exactly as the compiler lays a value out.
struct ValueLayout {
  std::uint64_t bytes = 0;
  std::vector<Interval> padding;  ///< The bytes that belong to no member and no lane.

  void serialize(auto& archive) { archive(bytes, padding); }
};

struct ParameterDescription {
  std::string name;
  AddressSpace space = AddressSpace::none;  ///< Of the memory that it leads to; none for a value.
  ElementType type;                         ///< Of the elements of that memory, or of the value.
  std::string type_name;                    ///< Without typedefs and qualifiers, such as "float4*".
  bool is_read_only = false;
  bool is_restrict = false;
  /// Of a struct or a union that is passed by value, where that is known. Only a DescribeRequest asks for it.
  std::optional<ValueLayout> layout;

  bool takes_memory_object() const { return space == AddressSpace::global || space == AddressSpace::constant; }

  void serialize(auto& archive) { archive(name, space, type, type_name, is_read_only, is_restrict, layout); }
};

/// Gives the launch's arguments their names and types, and tells a NULL buffer from a zero and from local memory. It
/// does nothing unless there is one parameter for each.
void declare_arguments(const std::vector<ParameterDescription>& parameters, Launch& launch);

/// It covers all functions that the kernel can call.
struct KernelDescription {
  std::vector<ParameterDescription> parameters;
  std::vector<Site> accesses;  ///< To arrays, to images, and through pointers.
  std::vector<Site> barriers;
  std::vector<Site> calls;  ///< Of the program's own functions, each of which is the site's `member`.
  std::vector<std::string> included_files;
  /// The first line of each. Whether `fast_math` and `group_size` apply depends on the build and on the launch.
  std::map<Hazard, SourceLine> hazards;
  std::map<Hazard, std::vector<SourceLine>> hazard_lines;  ///< All lines of each, once.
  bool has_loop = false;

  void serialize(auto& archive) {
    archive(parameters, accesses, barriers, calls, included_files, hazards, hazard_lines, has_loop);
  }
};

}  // namespace cldiag::protocol
