#include "cldiag/os/library.hpp"

#include <dlfcn.h>

#include "cldiag/os/folders.hpp"

namespace cldiag::os {

Library load_library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  return {handle, handle != nullptr ? "" : dlerror()};
}

void* find_symbol(const Library& library, const char* name) {
  return library.handle != nullptr ? dlsym(library.handle, name) : nullptr;
}

std::string library_path(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? real_path(info.dli_fname) : "";
}

const char* opencl_loader_name() { return "libOpenCL.so.1"; }

}  // namespace cldiag::os
