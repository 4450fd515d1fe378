// How the fields of a call become the arguments of its function. The recorder, the player and the writer of C programs
// all go by this one table.
#pragma once

#include "cldiag/recording/call.hpp"

namespace cldiag::recording {

struct Parameter {
  enum class Type : std::uint8_t {
    zero,
    one,
    device,
    devices,
    code,          ///< Where the error code goes.
    object,        ///< A handle.
    length,        ///< Of the list with this key.
    objects,       ///< A list of handles.
    made_event,    ///< Where the event goes.
    number,        ///< Of type size_t or cl_bitfield.
    small_number,  ///< Of type cl_uint.
    status,        ///< A negative number, or 0.
    triple,        ///< Three of size_t.
    sizes,         ///< One size_t for each dimension.
    name,
    host,     ///< The host's side of a transfer, or an object's first content.
    pattern,  ///< Of a fill.
    pattern_size,
    value,    ///< Of a kernel's argument.
    pointer,  ///< Into the block of shared virtual memory with this key; without that key, the host's side.
    mapped,   ///< The pointer that a map has given.
    pitch,    ///< Where a map of an image puts the pitch with this key.
    part_type,
    part,  ///< A cl_buffer_region.
    format,
    description,
  };

  Type type = Type::zero;
  Key key = Key::call;
};

/// Empty for a function that no recording holds. clBuildProgram stands for all calls that make one program.
std::span<const Parameter> signature_of(Function function);

constexpr Key offset_key(Key memory) { return memory == Key::target ? Key::target_offset : Key::offset; }

}  // namespace cldiag::recording
