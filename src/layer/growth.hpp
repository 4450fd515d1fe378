// Objects, bytes and commands that pile up.
#pragma once

#include "call.hpp"

namespace cldiag::layer {

void note_growth(Object& object);
void note_shrinking(Object& object);
/// Reports a leak of this type, if at least `least` objects have piled up.
void report_leak(Type type, std::uint64_t least);
void note_buffer_bytes(Call& call, Buffer& buffer);
void check_backlog(Call& call);

}  // namespace cldiag::layer
