#include "cldiag/os/files.hpp"

#include <io.h>
#include <share.h>

#include "win32.hpp"

namespace cldiag::os {

File open_file(const std::string& path, const char* mode) {
  return File(_wfsopen(wide(path).c_str(), wide(std::string(mode) + "N").c_str(), _SH_DENYNO));
}

bool sync_file(std::FILE* file) { return _commit(_fileno(file)) == 0; }

std::string file_name(std::string_view path) { return std::string(path.substr(path.find_last_of("\\/") + 1)); }

}  // namespace cldiag::os
