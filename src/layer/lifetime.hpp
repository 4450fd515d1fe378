// The program's own references to its objects.
#pragma once

#include "call.hpp"

namespace cldiag::layer {

/// A handle is recognised for this many releases after its own.
constexpr std::size_t remembered_releases = 8192;

void note_retain(Call& call);
/// Before the driver's release, since the driver may give the address to a new object at once.
void note_release(Call& call, Lock& lock);

}  // namespace cldiag::layer
