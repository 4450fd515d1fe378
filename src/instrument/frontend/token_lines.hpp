// The preprocessor puts all of a macro call on the call's first line. Clang's dump of the tokens tells where each one
// is spelled.
#pragma once

#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// Whether a line of the text may hold several of the source. The dump takes 12 microseconds for each token, so it is
/// made only then.
bool joins_lines(const SourceText& source);

/// Divides such lines by the output of -dump-tokens for the same input.
void divide_lines(SourceText& source, std::string_view dump);

}  // namespace cldiag::instrument
