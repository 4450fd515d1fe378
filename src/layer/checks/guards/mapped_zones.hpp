#pragma once

#include "layer/checks/guards/guard_table.hpp"

namespace cldiag::layer {

/// Follows the mappings of buffers with guard zones. A zone may not be read while its buffer is mapped, and the host
/// may write to it through the mapped pointer. Needs the session's lock.
class MappedZones {
 public:
  MappedZones(Session& session, GuardTable& guards) : session_(session), guards_(guards) {}

  void before_call(Call& call);
  void after_call(Call& call);

 private:
  std::shared_ptr<Guard> guard_of_mapping(Call& call) const;
  void note_unmapping(const Call& call, const Unmap& unmap);
  void note_unmapped(const Call& call, const Unmap& unmap);
  void inspect_after_mapping(const Call& call, Guard& guard);
  void inspect_unmapped_arguments(const Call& call);

  Session& session_;
  GuardTable& guards_;
};

}  // namespace cldiag::layer
