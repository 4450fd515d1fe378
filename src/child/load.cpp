#include "cldiag/os/library.hpp"
#include "tasks.hpp"

namespace cldiag::child {

void load(Record& record, const Request& request) {
  const os::Library library = os::load_library(request.at("library"));
  if (library.handle == nullptr) return record.append({"unloadable", "", 0, library.error});
  const void* entry = os::find_symbol(library, "clGetExtensionFunctionAddress");
  record.append({"loaded", "", entry != nullptr ? 1.0 : 0.0, entry != nullptr ? os::library_path(entry) : ""});
}

}  // namespace cldiag::child
