#pragma once

#include "cldiag/os/process.hpp"
#include "cldiag/os/shared_memory.hpp"

namespace cldiag {

/// The two embedded libraries, under paths with no spaces and on no file system that could be mounted noexec.
class Attachment {
 public:
  Attachment();

  /// The variables that bring them into a program, and lead them to the channel.
  os::Environment environment(const std::string& channel_name) const;

 private:
  os::SharedMemory layer_;
  os::SharedMemory preload_;
};

}  // namespace cldiag
