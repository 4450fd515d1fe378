#include "os/locks.hpp"

#include <sys/file.h>

namespace cldiag::os {

bool lock_file(std::FILE* file, IfLocked choice, Holders holders) {
  const int operation = (holders == Holders::one ? LOCK_EX : LOCK_SH) | (choice == IfLocked::wait ? 0 : LOCK_NB);
  return flock(fileno(file), operation) == 0;
}

}  // namespace cldiag::os
