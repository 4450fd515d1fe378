#pragma once

#include <string_view>

namespace cldiag::instrument {

/// Whether some function calls itself, directly or through others. It goes by names alone and expands no macro, so it
/// only tells when asking Clang is worth the time.
bool seems_recursive(std::string_view source);

}  // namespace cldiag::instrument
