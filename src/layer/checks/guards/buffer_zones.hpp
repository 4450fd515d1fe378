#pragma once

#include "layer/checks/guards/guard_table.hpp"
#include "layer/checks/guards/held_parents.hpp"
#include "layer/checks/guards/spare_buffers.hpp"

namespace cldiag::layer {

/// Creates buffers with guard zones, and the sub-buffers and images that lie in those. Called without the session's
/// lock. Each returns false for a call that is left to the driver.
class BufferZones {
 public:
  BufferZones(Session& session, GuardTable& guards, HeldParents& parents, SpareBuffers& spares)
      : session_(session), guards_(guards), parents_(parents), spares_(spares) {}

  bool create_buffer(Call& call, CreateBuffer& wanted);
  bool create_sub_buffer(Call& call, const CreateSubBuffer& wanted);
  bool create_image(Call& call, const CreateImage& wanted);

 private:
  bool without_guard(protocol::CoverageGap::Kind gap);

  Session& session_;
  GuardTable& guards_;
  HeldParents& parents_;
  SpareBuffers& spares_;
  std::map<std::uint32_t, Padding> paddings_;  ///< By device.
};

}  // namespace cldiag::layer
