// The words in which a known defect names the calls that show it.
#pragma once

#include "cldiag/recording/objects.hpp"

namespace cldiag::recording {

/// The most specific first. Each is a function's name, alone or with "sub-buffer", "parent" or "overlapping" behind it.
/// A call that every program needs has none. A migration counts as that of a sub-buffer only if it goes to the host.
Lines triggers_of(const Call& call, const Objects& objects);

}  // namespace cldiag::recording
