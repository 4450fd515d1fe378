#pragma once

#include "cldiag/supervise/child_run.hpp"

namespace cldiag {

struct Platform {
  std::string name;
  std::string path;
  int code = 0;  ///< From clGetDeviceIDs.
  std::vector<Device> devices;
};

/// One enumeration in one child.
struct Listing {
  std::string loader;
  std::string loader_problem;
  std::vector<Platform> platforms;
  Outcome outcome = Outcome::ok;
  std::string failure;  ///< "SIGSEGV in clGetPlatformIDs"
  Lines output;
};

Listing list_platforms(const ChildTask& task);

}  // namespace cldiag
