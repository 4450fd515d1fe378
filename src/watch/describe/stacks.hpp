// Names the places in a watched program.
#pragma once

#include "cldiag/base/text.hpp"
#include "cldiag/protocol/stack.hpp"

namespace cldiag {

/// No code lies at such an address.
bool is_null_code(const protocol::Frame& frame);

/// The innermost frames that are the program's own, each as "main (app.c:88)". The loader, the C library,
/// bindings and wrappers are passed over.
Lines program_frames(const protocol::Stack& stack, std::size_t most);

/// The first of those, or nothing.
std::string site_of(const protocol::Stack& stack);

/// The same with the bindings and wrappers, for suppressions.
Lines calling_frames(const protocol::Stack& stack);
/// Every frame but cldiag's own, for the backtrace of a crash.
Lines all_frames(const protocol::Stack& stack);

}  // namespace cldiag
