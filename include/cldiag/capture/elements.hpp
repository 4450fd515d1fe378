// Reads and compares the data of a memory object as the scalars that the kernel takes it for.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

struct Element {
  enum class Kind : std::uint8_t { bytes, signed_integer, unsigned_integer, floating };

  Kind kind = Kind::bytes;
  std::size_t size = 1;      ///< Of one scalar.
  bool three_lanes = false;  ///< Every fourth scalar is padding.
};

/// For a type of OpenCL C such as "float" or "uint3".
std::optional<Element> element_named(std::string_view type);
Element element_of(const CapturedMemory& object);
/// The type in which an image with such channels stores each; empty for a packed format.
std::string element_of_channels(std::uint32_t channel_type);

/// The median magnitude, rounded down to a power of two. Zeros and marks such as FLT_MAX do not count.
double typical_magnitude(const Element& element, std::string_view data);

/// The scalar at this offset, as a report prints it.
std::string scalar_text(const Element& element, std::string_view data, std::size_t offset);

struct Mismatches {
  std::uint64_t first = 0;  ///< An offset in bytes.
  std::uint64_t count = 0;  ///< Of scalars.
};

/// Integers must be equal, and floating-point numbers within the tolerance. Any NaN equals any other.
Mismatches compare(const Element& element, std::string_view one, std::string_view other, double tolerance);

}  // namespace cldiag::capture
