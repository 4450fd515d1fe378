#pragma once

#include "cldiag/protocol/refusal.hpp"
#include "watch/program_files.hpp"
#include "watch/source_tree.hpp"

namespace cldiag {

/// For a failed build, sets the place of its first error and the extension that its device lacks.
void locate_build_error(protocol::BrokenRule& refusal, ProgramFiles& programs, SourceTree& sources,
                        const std::string& command);

}  // namespace cldiag
