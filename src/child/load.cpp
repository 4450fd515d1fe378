#include "cldiag/os/library.hpp"
#include "clhpp.hpp"
#include "tasks.hpp"

namespace cldiag::child {

void load(Record& record, const Request& request) {
  const os::Library library = os::load_library(request.at("library"));
  if (library.handle == nullptr) return record.append({"unloadable", "", 0, library.error});
  void* const entry = os::find_symbol(library, "clGetExtensionFunctionAddress");
  record.append({"loaded", "", entry != nullptr ? 1.0 : 0.0, entry != nullptr ? os::library_path(entry) : ""});
  if (entry == nullptr || !request.contains("start")) return;
  // What a loader does first with a driver.
  void* const list = reinterpret_cast<void*(CL_API_CALL*)(const char*)>(entry)("clIcdGetPlatformIDsKHR");
  cl_uint platforms = 0;
  if (list != nullptr) reinterpret_cast<decltype(&clGetPlatformIDs)>(list)(0, nullptr, &platforms);
}

}  // namespace cldiag::child
