#include "layer/checks/guards/granting.hpp"

namespace cldiag::layer {

using Gap = protocol::CoverageGap::Kind;

std::optional<Gap> reason_against_zones(const CreateBuffer& wanted, const Context& context) {
  if ((wanted.flags & CL_MEM_USE_HOST_PTR) != 0) return Gap::host_pointer_buffers;
  if ((wanted.flags & ~(access_flags | host_access_flags | host_pointer_flags)) != 0) return Gap::vendor_flags;
  if (wanted.has_list) return Gap::other_memory_objects;
  // The buffer and its zones may then live on different devices.
  if (context.devices.size() > 1) return Gap::several_devices;
  const DeviceInfo& device = *context.devices.front();
  if (wanted.size + 2 * std::max(usual_zone, device.alignment) > device.largest_buffer) return Gap::near_size_limit;
  return std::nullopt;
}

std::optional<ZoneBudget::Grant> grant_zones(Session& session, ZoneBudget& budget, const Context& context,
                                             std::size_t size, bool with_front, bool as_sub_buffer) {
  const std::optional<ZoneBudget::Grant> grant = budget.take(context, size, with_front, as_sub_buffer);
  if (!grant) session.reporter.report_gap(Gap::guards_lacked_memory);
  if (grant &&
      (grant->zones.behind < usual_zone || (with_front && !grant->enlarged && grant->zones.front < usual_zone)))
    session.reporter.report_gap(Gap::small_zones);
  return grant;
}

}  // namespace cldiag::layer
