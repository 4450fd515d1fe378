#pragma once

#include <map>

#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// What the driver would answer to CL_MEM_FLAGS if a buffer had no guard zones. Drivers differ in which flags they add
/// and pass on, so small objects are made in the same way and asked.
class PlainFlags {
 public:
  /// Called without the session's lock.
  cl_mem_flags of(Session& session, const Buffer& buffer);

 private:
  std::map<std::string, cl_mem_flags> answers_;
};

}  // namespace cldiag::layer
