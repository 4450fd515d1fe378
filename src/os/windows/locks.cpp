#include "os/locks.hpp"

#include <io.h>

#include "win32.hpp"

namespace cldiag::os {

bool lock_file(std::FILE* file, IfLocked choice, Holders holders) {
  OVERLAPPED start{};
  const DWORD flags = (holders == Holders::one ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
                      (choice == IfLocked::wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
  return LockFileEx(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))), flags, 0, 1, 0, &start) != 0;
}

}  // namespace cldiag::os
