// Turns a launch's arguments into those of a capture, and says where each object's data is to be read from.
#pragma once

#include "cldiag/protocol/snapshot.hpp"
#include "layer/checks/capture/written_bytes.hpp"

namespace cldiag::layer {

/// An object that the kernel was given.
struct DataSource {
  std::shared_ptr<Buffer> object;
  std::uint32_t memory = 0;  ///< Its number in the capture.
  bool is_intels = false;    ///< A block of Intel's unified shared memory.
};

struct Description {
  protocol::Snapshot snapshot;
  std::vector<DataSource> sources;
};

/// Called without the session's lock. The program is left for the caller to add.
Description describe_launch(Session& session, const Call& call, const WrittenBytes& written);

}  // namespace cldiag::layer
