// Open MPI kills all ranks of a job once one has failed. The ranks therefore hold a shared lock in the
// state folder while they work, so that one can keep its status back until the others are done.
#pragma once

#include "cldiag/os/files.hpp"

namespace cldiag::os {

/// This process as a rank of its job. Outside a job, it has no others.
class JobMember {
 public:
  JobMember();
  ~JobMember();
  JobMember(const JobMember&) = delete;
  JobMember& operator=(const JobMember&) = delete;

  /// Returns once every other rank has ended or waits too, or after an interrupt.
  void await_others();

 private:
  std::string path_;
  File lock_;
};

}  // namespace cldiag::os
