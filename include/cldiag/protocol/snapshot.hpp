// A launch that the layer has copied for --capture. The driver writes the data straight into a file, so that it is
// there even if the launch kills the process: a SnapshotHead, a Snapshot, the inputs, and room for the outputs.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::protocol {

struct SnapshotHead {
  std::uint64_t inputs_arrived = 0;
  std::uint64_t outputs_arrived = 0;
  std::uint64_t message_bytes = 0;
};

enum class CaptureSkipReason : std::uint8_t {
  none,
  too_large,
  no_room,
  unset_argument,
  released_argument,
  unknown_pointer,
  inner_pointers,
  unsupported_argument,
  no_program,
  stale_memory,
};

struct Snapshot {
  Capture capture;
  bool chosen = false;  ///< By --kernel or --launch.
  CaptureSkipReason skip_reason = CaptureSkipReason::none;
  /// The addresses of all such blocks of the process. The data must not hold one.
  std::vector<Interval> shared_blocks;
  bool shares_host_memory = false;   ///< Two of its buffers lie in the same memory of the host.
  bool has_unmarked_memory = false;  ///< Its unwritten bytes may hold more than zeros and the stale mark.

  void serialize(auto& archive) {
    archive(capture, chosen, skip_reason, shared_blocks, shares_host_memory, has_unmarked_memory);
  }
};

inline std::string snapshot_prefix(std::int64_t process) { return text("{}-", process); }
/// A build has launch 0.
inline std::string snapshot_file(const std::string& folder, std::int64_t process, std::uint64_t launch) {
  return text("{}/{}{}", folder, snapshot_prefix(process), launch);
}

}  // namespace cldiag::protocol
