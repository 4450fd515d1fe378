#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// Follows the mappings of buffers with guard zones. A zone may not be read while its buffer is mapped, and the host
/// may write to it through the mapped pointer. Needs the session's lock.
class MappedZones {
 public:
  explicit MappedZones(Session& session) : session_(session) {}

  void before_call(Call& call);
  void after_call(Call& call);

 private:
  void note_unmapping(const Call& call, const Unmap& unmap);
  void note_unmapped(const Call& call, const Unmap& unmap);
  void inspect_after_mapping(const Call& call, Guard& guard);
  void inspect_unmapped_arguments(const Call& call);

  Session& session_;
};

}  // namespace cldiag::layer
