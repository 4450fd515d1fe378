#pragma once

#include "cldiag/child/main.hpp"
#include "cldiag/child/record.hpp"
#include "cldiag/os/process.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/supervise/progress.hpp"
#include "cldiag/system/icd_list.hpp"

namespace cldiag {

struct ChildTask {
  std::string task;
  Request request;
  Lines drivers;  ///< The only ICDs that the child's loader sees.
  double timeout = 10;
  os::Environment environment;
  Lines wrapper;  ///< A command that starts the child, and is given the child's.
};

/// Lets the child find this device as its "own" or its "other" one.
void add_device(ChildTask& task, const Device& device, std::string_view role);

/// What the record said when the child ended, or when it was found hanging.
struct Moment {
  std::vector<Entry> entries;
  std::vector<CallRecord> calls;
  std::uint64_t submissions = 0;
  std::uint64_t completed_submissions = 0;
  std::uint64_t position = 0;
  std::optional<double> launch_age;  ///< Of the oldest launch that no wait has confirmed.
};

struct ChildRun {
  Moment moment;
  std::vector<Entry> all_entries;  ///< With those of the recovery after a hang.
  std::string crash;               ///< How the child ended, if it did before it was done.
  std::optional<double> hung_for;
  bool interrupted = false;
  bool unkillable = false;
  std::int64_t process = 0;
  Lines output;
  os::CrashTrace trace{};
};

/// Starts a child afresh from this executable and stays with it until it ends, hangs or the user interrupts.
ChildRun run_child(const ChildTask& task, Progress& progress);

/// A child that has loaded a device's driver, has no context, and does nothing. A GPU's driver starts much faster in
/// other processes meanwhile, since its kernel side stays set up.
class IdleChild {
 public:
  explicit IdleChild(const Device& device);

 private:
  os::SharedMemory memory_{sizeof(Record)};
  PrivateIcdList drivers_;
  std::optional<os::Process> process_;
};

}  // namespace cldiag
