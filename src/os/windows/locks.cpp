#include "os/locks.hpp"

#include <io.h>

#include "win32.hpp"

namespace cldiag::os {

bool lock_file(std::FILE* file, IfLocked choice) {
  OVERLAPPED start{};
  const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (choice == IfLocked::wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
  return LockFileEx(reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))), flags, 0, 1, 0, &start) != 0;
}

}  // namespace cldiag::os
