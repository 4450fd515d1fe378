#include "os/locks.hpp"

#include <sys/file.h>

namespace cldiag::os {

bool lock_file(std::FILE* file, IfLocked choice) {
  return flock(fileno(file), choice == IfLocked::wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
}

}  // namespace cldiag::os
