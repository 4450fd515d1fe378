#pragma once

#include <cstdio>

namespace cldiag::os {

enum class IfLocked : bool { give_up, wait };

/// Locks the file against all others who ask, until it is closed or this process ends.
bool lock_file(std::FILE* file, IfLocked choice);

}  // namespace cldiag::os
