#pragma once

#include <cstdio>

namespace cldiag::os {

enum class IfLocked : bool { give_up, wait };
enum class Holders { one, many };

/// Locks the file against all others who ask, or with `many` against those who want it alone,
/// until it is closed or this process ends.
bool lock_file(std::FILE* file, IfLocked choice, Holders holders = Holders::one);

}  // namespace cldiag::os
