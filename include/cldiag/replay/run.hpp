// One run of a captured launch, in a fresh child.
#pragma once

#include <memory>

#include "cldiag/diagnose/finding.hpp"
#include "cldiag/evidence/capture.hpp"
#include "cldiag/evidence/replay.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/supervise/progress.hpp"

namespace cldiag::replay {

/// The first argument that makes the executable watch a child with every check: `cldiag __check FILE SECONDS
/// COMMAND...`
constexpr std::string_view check_argument = "__check";
/// `arguments` start with the file, which gets the report.
int check_main(const Lines& arguments);

struct Run {
  Device device;
  RunMode mode = RunMode::as_captured;
  Outcome outcome = Outcome::ok;  ///< `skipped` if the device cannot run this launch.
  std::string symptom;            ///< Or why it was skipped.
  Evidence evidence;
  bool in_build = false;
  double seconds = 0;                    ///< Of the launch alone.
  std::shared_ptr<const Lines> outputs;  ///< For each memory object, if it ended well.
  // Under the checks.
  std::vector<Finding> findings;
  std::string unchecked;                    ///< Why not all of the kernel was checked.
  std::vector<Finding> invalid_arithmetic;  ///< Of integers. It is a fault only where the results differ.
  bool has_checked_arithmetic = false;

  bool failed() const { return outcome != Outcome::ok && outcome != Outcome::skipped; }
};

/// Children see only a copy of what was loaded, and nothing else of a capture's folder.
class Runner {
 public:
  /// Drivers keep their compiled kernels in `cache`, and not in the user's own caches.
  Runner(const Capture& capture, std::string cache);

  Run run(const Device& device, RunMode mode, double timeout, Progress& progress);

 private:
  std::shared_ptr<const Lines> read_outputs(const std::string& folder);

  const Capture& capture_;
  std::string cache_;
  os::TemporaryFolder copy_;
  os::TemporaryFolder source_;  ///< Their working folder. In the copy, an #include could name a file of data.
  std::vector<std::shared_ptr<const Lines>> distinct_outputs_;
};

bool is_origin(const Capture& capture, const Device& device);

}  // namespace cldiag::replay
