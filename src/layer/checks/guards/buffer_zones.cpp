#include "layer/checks/guards/buffer_zones.hpp"

#include <bit>

#include "layer/checks/guards/granting.hpp"
#include "layer/checks/guards/trial.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {

using Gap = protocol::CoverageGap::Kind;

namespace {

/// Whatever the driver would refuse must reach it unchanged.
bool is_plain(const CreateBuffer& wanted) {
  return wanted.size > 0 && std::popcount(wanted.flags & access_flags) <= 1 &&
         std::popcount(wanted.flags & host_access_flags) <= 1 &&
         ((wanted.flags & CL_MEM_COPY_HOST_PTR) != 0) == (wanted.host != nullptr);
}

/// The checks that the driver would have made against the program's buffer, and now makes against the whole one.
bool fits_parent(const Buffer& parent, const CreateSubBuffer& wanted) {
  const cl_mem_flags access = parent.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  const cl_mem_flags host = parent.flags & host_access_flags;
  const bool widens = (access != 0 && (wanted.flags & access_flags & ~access) != 0) ||
                      (host != 0 && (wanted.flags & host_access_flags & ~(host | CL_MEM_HOST_NO_ACCESS)) != 0);
  return !widens && wanted.region != nullptr && wanted.region->origin <= parent.size &&
         wanted.region->size <= parent.size - wanted.region->origin;
}

cl_mem_flags inherited(const Buffer& parent, cl_mem_flags flags) {
  for (const cl_mem_flags group : {access_flags, host_access_flags})
    flags |= (flags & group) == 0 ? parent.flags & group : 0;
  return flags;
}

}  // namespace

bool BufferZones::without_guard(Gap gap) {
  const Session::Lock lock(session_);
  session_.reporter.report_gap(gap);
  return false;
}

bool BufferZones::create_buffer(Call& call, CreateBuffer& wanted) {
  const std::shared_ptr<Context> context = call.context();
  if (!context || context->devices.empty() || wanted.size > context->devices.front()->largest_buffer) return false;
  if (const std::optional<Gap> gap = reason_against_zones(wanted, *context)) return without_guard(*gap);
  if (!is_plain(wanted)) return false;
  const DeviceInfo& device = *context->devices.front();
  std::optional<Padding> padding;
  {
    const Session::Lock lock(session_);
    if (!session_.device_usable()) return false;
    if (paddings_.contains(device.number)) padding = paddings_[device.number];
  }
  if (!padding) padding = try_paddings(session_, *context);
  if (!padding || (!may_block() && padding > Padding::host_memory)) return without_guard(Gap::made_in_callback);
  std::optional<ZoneBudget::Grant> grant;
  {
    const Session::Lock lock(session_);
    paddings_[device.number] = *padding;
    if (padding != Padding::none)
      grant = grant_zones(session_, guards_.budget, *context, wanted.size, padding != Padding::zone_behind,
                          padding != Padding::host_memory);
  }
  if (!grant) return padding == Padding::none && without_guard(Gap::guards_ineffective);
  cl_mem handle = nullptr;
  if (grant->enlarged) padding = Padding::enlarged;
  std::shared_ptr<PaddedMemory> memory;
  // The host could not reach the zone of an enlarged buffer with such flags.
  const bool is_out_of_reach = grant->enlarged && (wanted.flags & host_access_flags) != 0;
  if (std::optional<SpareBuffers::Spare> spare =
          grant->enlarged ? std::nullopt : spares_.take(*context, wanted, grant->zones)) {
    memory = std::move(spare->memory);
    handle = spare->buffer.release();
  } else if (!is_out_of_reach) {
    memory = PaddedMemory::make(session_, *context, *padding, wanted, grant->zones, handle);
  }

  const Session::Lock lock(session_);
  if (!memory) {
    guards_.budget.give_back(*grant);
    session_.reporter.report_gap(Gap::guards_lacked_memory);
    return false;
  }
  if (padding == Padding::zone_behind) session_.reporter.report_gap(Gap::no_zone_before);
  if (padding == Padding::enlarged) session_.reporter.report_gap(Gap::enlarged_buffers);
  wanted.address = memory->address();
  guards_.add(handle, std::make_shared<Guard>(session_, std::move(memory), *grant));
  call.result = handle;
  return true;
}

bool BufferZones::create_sub_buffer(Call& call, const CreateSubBuffer& wanted) {
  const std::shared_ptr<Buffer> parent = call.object<Buffer>();
  std::shared_ptr<PaddedMemory> memory;
  if (const Session::Lock lock(session_); const Guard* guard = guard_of(parent)) memory = guard->memory;
  if (!memory || memory->whole_buffer() == nullptr || memory->is_enlarged() || parent->kind != Buffer::Kind::buffer)
    return false;
  call.code = CL_INVALID_VALUE;
  if (!fits_parent(*parent, wanted)) return true;
  const cl_buffer_region region{memory->front + wanted.region->origin, wanted.region->size};
  call.result = session_.driver.clCreateSubBuffer(memory->whole_buffer(), inherited(*parent, wanted.flags),
                                                  CL_BUFFER_CREATE_TYPE_REGION, &region, &call.code);
  if (call.result != nullptr) parents_.hold(session_, static_cast<cl_mem>(call.result), parent->get());
  return true;
}

/// Where the buffer starts with the whole one, an image is made over that, since not every driver has images over
/// sub-buffers.
bool BufferZones::create_image(Call& call, const CreateImage& wanted) {
  if (!wanted.description || wanted.format == nullptr) return false;
  cl_image_desc description = *wanted.description;
  std::shared_ptr<Buffer> parent;
  {
    const Session::Lock lock(session_);
    parent = session_.tracker.find(description.buffer);
    const Guard* guard = guard_of(parent);
    if (guard == nullptr || guard->memory->whole_buffer() == nullptr || guard->memory->front != 0 ||
        guard->memory->is_enlarged() || parent->kind != Buffer::Kind::buffer)
      return false;
    // The driver must refuse an image that fits only with the zone.
    if (bytes_of(wanted) > parent->size) return false;
    description.buffer = guard->memory->whole_buffer();
  }
  call.result = session_.driver.clCreateImage(parent->context->get(), inherited(*parent, wanted.flags), wanted.format,
                                              &description, wanted.host, &call.code);
  if (call.result != nullptr) parents_.hold(session_, static_cast<cl_mem>(call.result), parent->get());
  return true;
}

}  // namespace cldiag::layer
