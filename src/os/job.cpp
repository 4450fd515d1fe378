#include "cldiag/os/job.hpp"

#include <thread>

#include "cldiag/os/attachment.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "locks.hpp"

namespace cldiag::os {
namespace {

/// The same in all ranks of one job of Open MPI, and empty outside one. A watched program is part of its watcher's
/// rank.
std::string job_name() {
  const bool has_others = environment("OMPI_COMM_WORLD_SIZE").value_or("1") != "1";
  return has_others && !environment(channel_variable) ? environment("PMIX_NAMESPACE").value_or("") : "";
}

/// Whether no process is at work in that job, or none can tell.
bool is_idle(const std::string& path) {
  const File file = open_file(path, "r+b");
  return !file || lock_file(file.get(), IfLocked::give_up);
}

}  // namespace

JobMember::JobMember() {
  const std::string name = job_name();
  const std::string state = name.empty() ? "" : state_folder();
  if (state.empty() || !make_folders(state + "/jobs")) return;
  path_ = text("{}/jobs/{:016x}", state, std::hash<std::string>()(name));
  lock_ = open_file(path_, "a+b");
  if (lock_ && !lock_file(lock_.get(), IfLocked::wait, Holders::many)) lock_.reset();
}

JobMember::~JobMember() {
  lock_.reset();
  if (!path_.empty() && is_idle(path_)) remove_tree(path_);
}

void JobMember::await_others() {
  using namespace std::chrono_literals;
  if (!lock_) return;
  lock_.reset();
  catch_interrupts();
  while (!interrupted() && !is_idle(path_)) std::this_thread::sleep_for(50ms);
}

}  // namespace cldiag::os
