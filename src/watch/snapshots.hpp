#pragma once

#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/watch/watch.hpp"

namespace cldiag {

/// The folder in which the layer leaves its copies of launches. It goes with this object.
class Snapshots {
 public:
  explicit Snapshots(const WatchSettings& settings);

  protocol::CaptureOptions options() const;
  /// Removes the copies of a process that has ended, unless the report is about it or it is the first with the chosen
  /// launch.
  void sift(std::int64_t process, std::int64_t reported_process);
  /// Sets `capture` or `not_captured`.
  void pick(WatchedRun& run) const;

 private:
  Lines files_of(std::int64_t process) const;
  std::string missing_choice() const;

  const WatchSettings& settings_;
  std::optional<os::TemporaryFolder> owned_folder_;
  std::string folder_;
  std::string chosen_file_;
  std::int64_t kept_process_ = 0;
};

}  // namespace cldiag
