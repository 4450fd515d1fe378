// Keeps the compilers that read a capture from someone else inside its folder.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

/// Why a compiler might open a file outside the folder, in any driver's branch; empty if none can. `clang` is empty if
/// there is none. Only a source that lacks the very words for that passes then.
std::string outside_reference(const CapturedProgram& program, const std::string& clang);

}  // namespace cldiag::capture
