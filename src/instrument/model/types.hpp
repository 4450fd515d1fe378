#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "cldiag/protocol/kernel_checks.hpp"

namespace cldiag::instrument {

using protocol::AddressSpace;

/// Where it is not `exact`, compilers may differ, and `size` is only the most that it can be.
struct Layout {
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool exact = false;
};

struct Record;

struct Type {
  enum class Kind : std::uint8_t { other, nothing, boolean, integer, floating, vector, pointer, array, record, opaque };

  Kind kind = Kind::other;
  AddressSpace space = AddressSpace::none;  ///< Where an object of this type lies.
  bool is_volatile = false;
  bool is_const = false;
  bool is_restrict = false;
  bool is_read_only = false;  ///< Of an image.
  bool is_signed = false;
  bool realigned = false;         ///< A typedef has given it another alignment.
  std::string name;               ///< In OpenCL C, of a scalar, a vector or an opaque type such as an image.
  const Type* element = nullptr;  ///< Of a vector, a pointer or an array.
  std::uint64_t length = 0;       ///< Of a vector or an array; 0 where it is left open.
  const Record* record = nullptr;
  Layout own_layout;

  bool is(Kind wanted) const { return kind == wanted; }
  bool is_arithmetic() const { return is(Kind::integer) || is(Kind::floating) || is(Kind::vector); }
  /// Of a vector, that of its lanes.
  const Type& scalar() const { return is(Kind::vector) ? *element : *this; }
  Layout layout() const;
  /// The alignment that it has on every device, also on those with narrower pointers.
  std::uint64_t least_alignment() const;
  /// The size of its smallest scalar part.
  std::uint64_t smallest_part() const;
  bool has_padding() const;
  /// The first 3-component vector in it, or null.
  const Type* three_vector() const;
  bool holds_pointer() const;
};

struct Field {
  std::string name;
  const Type* type = nullptr;
  const Record* owner = nullptr;
  std::uint64_t offset = 0;
  bool packed = false;  ///< It may lie at an address that does not suit its type.
  std::uint64_t stated_alignment = 0;
};

struct Record {
  std::string name;  ///< With its keyword, unless only a typedef names it.
  bool is_union = false;
  std::deque<Field> fields;
  Layout layout;
  bool has_padding = true;
};

bool is_image(const Type& type);

/// Whether they are the same type, apart from qualifiers.
bool is_alike(const Type& a, const Type& b);

/// Gives the fields their offsets, and the record its layout.
void lay_out(Record& record, std::uint64_t stated_alignment, bool exact);

}  // namespace cldiag::instrument
