// One run of a recording, in a fresh child.
#pragma once

#include "cldiag/recording/recording.hpp"
#include "cldiag/replay/run.hpp"
#include "cldiag/supervise/safety.hpp"

namespace cldiag::replay {

using recording::Call;
using recording::Fields;
using recording::Function;
using recording::Key;
using recording::Recording;

struct PlaybackPlan {
  Device device;
  RunMode mode = RunMode::as_recorded;
  double timeout = 10;
  // For a stepwise run.
  std::optional<Device> second;
  std::string types;                ///< Lines of playback::type and playback::left_out.
  std::optional<double> tolerance;  ///< With it, the run looks for the launches that really differ.
  std::uint64_t until = 0;          ///< It stops before this call, a launch, and captures it.

  std::uint64_t keep = 0;                 ///< The call whose data it keeps.
  std::optional<double> compile_seconds;  ///< In place of the usual allowance for a build.
};

struct Playback : Run {
  std::uint64_t position = 0;  ///< The call at which it failed; 0 after the last.
  std::map<std::uint64_t, std::string> received;
  /// All other lines of its results, by their first word.
  std::map<std::string, std::vector<Fields>, std::less<>> lines;
  std::shared_ptr<os::TemporaryFolder> work;

  std::span<const Fields> all(std::string_view word) const;
  std::optional<std::string> data_of(std::uint64_t call) const;
  std::optional<Capture> capture_of(std::uint64_t call) const;
  /// The same for two failures of one kind: the signal or the error, and the function.
  std::string signature() const;
};

/// Children see only a copy of what was loaded, and its file of data.
class PlaybackRunner {
 public:
  /// Drivers keep their compiled kernels in `cache`, or where they usually do if that is empty.
  PlaybackRunner(const Recording& recording, std::string cache);

  Playback run(const PlaybackPlan& plan) const;

 private:
  const Recording& recording_;
  std::string cache_;
  os::TemporaryFolder copy_;
};

bool is_origin(const Recording& recording, const Device& device);

/// The first call at which the two gave the host different data; 0 if there is none.
std::uint64_t first_other_data(const Playback& one, const Playback& other);

/// The faults of the program that a checked run shows, without those that only say that a device does not suit it.
std::vector<Finding> program_faults(const Playback& checked);

}  // namespace cldiag::replay
