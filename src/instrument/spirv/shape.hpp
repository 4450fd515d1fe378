#pragma once

#include <string>

#include "cldiag/protocol/kernel_checks.hpp"

namespace cldiag::instrument::spirv {

using protocol::AddressSpace;

/// The type of one value. A struct or an array is several values.
struct Shape {
  enum class Kind : std::uint8_t { nothing, boolean, integer, real, pointer, opaque };

  Kind kind = Kind::nothing;
  std::uint64_t lane_bytes = 0;
  std::uint64_t lanes = 1;
  AddressSpace space = AddressSpace::none;  ///< That a pointer leads into.
  std::string name;                         ///< Of an image's, a sampler's or an event's type.

  bool operator==(const Shape&) const = default;
  bool is(Kind wanted) const { return kind == wanted; }
  bool is_vector() const { return lanes > 1; }
  std::uint64_t bytes() const { return lane_bytes * (lanes == 3 ? 4 : lanes); }
  Shape lane() const { return {kind, lane_bytes}; }

  /// In OpenCL C. SPIR-V's integers have no sign, and are kept as signed ones. A boolean is an int, and a pointer leads
  /// to chars.
  std::string spelling(bool is_unsigned = false) const;
};

inline Shape integer_shape(std::uint64_t bytes, std::uint64_t lanes = 1) {
  return {Shape::Kind::integer, bytes, lanes};
}
inline Shape pointer_shape(AddressSpace space) { return {Shape::Kind::pointer, 8, 1, space}; }

/// The kernel then runs unchecked. `what` completes "its SPIR-V has".
[[noreturn]] void refuse(const std::string& what);

}  // namespace cldiag::instrument::spirv
