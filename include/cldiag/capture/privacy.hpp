// Takes out of a capture what its launch does not need, and what may be a secret.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

/// Puts zeros into the bytes that nothing had written, also in the results where the launch left them alone.
void clear_unwritten(CapturedMemory& object);

/// Whether a replay's result is the one that the program had, apart from bytes that the launch did not write.
bool is_programs_output(const CapturedMemory& object, std::string_view result);

/// Drops each -D and -U whose macro the source uses on no driver, and the value of one that it only asks after.
/// Without Clang, any mention outside a comment counts as a use.
void drop_unused_definitions(CapturedProgram& program, const std::string& clang);

}  // namespace cldiag::capture
