// Gives buffers guard zones, and makes such a buffer answer queries as the one that the program asked for.
#include <bit>
#include <cstring>

#include "layer/checks/checks.hpp"
#include "layer/checks/guards/answers.hpp"
#include "layer/checks/guards/enlarged.hpp"
#include "layer/checks/guards/held_parents.hpp"
#include "layer/checks/guards/migrations.hpp"
#include "layer/checks/guards/plain_flags.hpp"
#include "layer/checks/guards/trial.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {
namespace {

using Gap = protocol::CoverageGap::Kind;

/// Whatever the driver would refuse must reach it unchanged.
bool is_plain(const CreateBuffer& wanted) {
  return wanted.size > 0 && std::popcount(wanted.flags & access_flags) <= 1 &&
         std::popcount(wanted.flags & host_access_flags) <= 1 &&
         ((wanted.flags & CL_MEM_COPY_HOST_PTR) != 0) == (wanted.host != nullptr);
}

std::optional<Gap> skip_reason(const CreateBuffer& wanted, const Context& context) {
  if ((wanted.flags & CL_MEM_USE_HOST_PTR) != 0) return Gap::host_pointer_buffers;
  if ((wanted.flags & ~(access_flags | host_access_flags | host_pointer_flags)) != 0) return Gap::vendor_flags;
  if (wanted.has_list) return Gap::other_memory_objects;
  // The buffer and its zones may then live on different devices.
  if (context.devices.size() > 1) return Gap::several_devices;
  const DeviceInfo& device = *context.devices.front();
  if (wanted.size + 2 * std::max(usual_zone, device.alignment) > device.largest_buffer) return Gap::near_size_limit;
  return std::nullopt;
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

class GuardZones final : public Observer {
 public:
  explicit GuardZones(Session& session) : session_(session) {}

  bool perform(Call& call) override {
    if (CreateBuffer* wanted = call.get<CreateBuffer>()) return create_buffer(call, *wanted);
    if (const CreateImage* image = call.get<CreateImage>()) return create_image(call, *image);
    if (const Migrate* wanted = call.get<Migrate>()) return migrations_.perform(call, *wanted);
    const CreateSubBuffer* part = call.get<CreateSubBuffer>();
    return part != nullptr && create_sub_buffer(call, *part);
  }

  bool give_way(Context& context) override { return migrations_.evict_unused(context); }

  void before_call(Call& call) override {
    call.withheld = refusal_past_end(call, guards_, session_.tracker);
    if (call.withheld != CL_SUCCESS) return;
    migrations_.before_call(call);
    if (AllocateShared* block = call.get<AllocateShared>()) ask_for_zone(call, *block);
    if (const Unmap* unmap = call.get<Unmap>()) note_unmapping(call, *unmap);
    if (call.launch && session_.tracker.has_mapped()) inspect_unmapped_arguments(call);
    const CreateBuffer* wanted = call.get<CreateBuffer>();
    const bool lends_block =
        wanted != nullptr && (wanted->flags & CL_MEM_USE_HOST_PTR) != 0 && session_.tracker.block_at(wanted->host);
    blocks_have_aliases_ = blocks_have_aliases_ || lends_block || call.get<SetExecInfo>() != nullptr;
    const Transfer* transfer = call.get<Transfer>();
    if (transfer == nullptr) return;
    if (const std::shared_ptr<Guard> guard = guard_of_mapping(call); guard && call.queue) {
      guard->save_zones_before(call);
      ++guard->mappings;
    }
    if (call.function == Function::clEnqueueNativeKernel) {
      for (const MemoryUse& use : transfer->uses) note_other_writer(use.buffer);
    }
  }

  void after_call(Call& call) override {
    if (call.kind == CallKind::release || call.confirms_completion()) parents_.drop_unneeded();
    for (const std::shared_ptr<Object>& object : call.created) {
      if (object->type == ObjectType::buffer) note_created(static_cast<const Buffer&>(*object));
    }
    if (const AllocateShared* block = call.get<AllocateShared>(); block != nullptr && block->extra_bytes > 0)
      guard_block(call, *block);
    if (const std::shared_ptr<Guard> guard = guard_of_mapping(call);
        guard && call.queue && call.code != CL_SUCCESS && call.withheld == CL_SUCCESS)
      --guard->mappings;
    if (call.code != CL_SUCCESS) return;
    if (const Unmap* unmap = call.get<Unmap>()) note_unmapped(call, *unmap);
    if (call.launch) note_launch(call, *call.kernel);
    if (const Query* query = call.get<Query>(); query != nullptr && query->value != nullptr) {
      migrations_.correct_answer(call, *query);
      const std::shared_ptr<Buffer> buffer =
          query->shared_pointer != nullptr ? session_.tracker.block_at(query->shared_pointer) : call.object<Buffer>();
      const Guard* guard = guard_of(buffer);
      if (guard != nullptr) correct_answer(*query, *buffer, *guard->memory);
      if (guard != nullptr && query->name == CL_MEM_FLAGS) {
        session_.defer([this, query, buffer] {
          const cl_mem_flags flags = plain_flags_.of(session_, *buffer);
          std::memcpy(query->value, &flags, sizeof flags);
        });
      }
    }
  }

  void before_release(Call& /*call*/, Object& object) override {
    if (object.type == ObjectType::event) return migrations_.forget(object);
    parents_.note_release(object.handle);
    const std::shared_ptr<Guard> guard = guards_.remove(object);
    if (!guard) return;
    const auto& buffer = static_cast<const Buffer&>(object);
    if (buffer.kind == Buffer::Kind::shared_block) return retire(guard);
    // To keep an enlarged buffer for a later look would hold back the program's callback.
    guard->has_destructor = guard->has_destructor || (guard->memory->is_enlarged() && buffer.has_destructor);
    if (guard->has_destructor) return guard->handles == 0 ? retire(guard) : void();
    if (!session_.inspections.keep(guard)) session_.reporter.report_gap(Gap::released_before_wait);
  }

  void on_timer() override { parents_.drop_unneeded(); }

 private:
  Guard* guard_of(const std::shared_ptr<Buffer>& buffer) const { return guards_.of(buffer.get()).get(); }

  std::shared_ptr<Guard> guard_of_mapping(Call& call) const {
    const Transfer* transfer = call.get<Transfer>();
    return transfer != nullptr && transfer->map_flags ? guards_.of(transfer->uses.front().buffer.get()) : nullptr;
  }

  /// With the lock.
  std::optional<ZoneBudget::Grant> grant_for(const Context& context, std::size_t size, bool with_front,
                                             bool as_sub_buffer = false) {
    const std::optional<ZoneBudget::Grant> grant = guards_.budget.take(context, size, with_front, as_sub_buffer);
    if (!grant) session_.reporter.report_gap(Gap::guards_lacked_memory);
    if (grant &&
        (grant->zones.behind < usual_zone || (with_front && !grant->enlarged && grant->zones.front < usual_zone)))
      session_.reporter.report_gap(Gap::small_zones);
    return grant;
  }

  bool without_guard(Gap gap) {
    const Session::Lock lock(session_);
    session_.reporter.report_gap(gap);
    return false;
  }

  bool create_buffer(Call& call, CreateBuffer& wanted) {
    const std::shared_ptr<Context> context = call.context();
    if (!context || context->devices.empty() || wanted.size > context->devices.front()->largest_buffer) return false;
    if (const std::optional<Gap> gap = skip_reason(wanted, *context)) return without_guard(*gap);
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
        grant = grant_for(*context, wanted.size, padding != Padding::zone_behind, padding != Padding::host_memory);
    }
    if (!grant) return padding == Padding::none && without_guard(Gap::guards_ineffective);
    cl_mem handle = nullptr;
    if (grant->enlarged) padding = Padding::enlarged;
    // The host could not reach the zone of an enlarged buffer with such flags.
    std::shared_ptr<PaddedMemory> memory =
        grant->enlarged && (wanted.flags & host_access_flags) != 0
            ? nullptr
            : PaddedMemory::make(session_, *context, *padding, wanted, grant->zones, handle);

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

  bool create_sub_buffer(Call& call, const CreateSubBuffer& wanted) {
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
  bool create_image(Call& call, const CreateImage& wanted) {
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

  /// A block's address is what frees it, so it gets a zone only behind it.
  void ask_for_zone(const Call& call, AllocateShared& block) {
    const std::shared_ptr<Context> context = call.context();
    if (!context || context->devices.empty() || block.size == 0 || !session_.device_usable()) return;
    if (const std::optional<Gap> gap = skip_reason({0, std::min<std::size_t>(block.size, SIZE_MAX / 2)}, *context))
      return session_.reporter.report_gap(*gap);
    if (!may_block() && !is_in_hosts_reach(*context->devices.front(), block))
      return session_.reporter.report_gap(Gap::made_in_callback);
    const std::optional<ZoneBudget::Grant> grant = grant_for(*context, block.size, false);
    if (!grant) return;
    block.extra_bytes = grant->zones.behind;
    granted_[&call] = *grant;
    session_.reporter.report_gap(Gap::shared_virtual_memory);
  }

  void guard_block(const Call& call, const AllocateShared& wanted) {
    const ZoneBudget::Grant grant = granted_.extract(&call).mapped();
    if (call.created.empty()) return guards_.budget.give_back(grant);
    session_.defer([this, &call, &wanted, grant] {
      const auto& block = static_cast<const Buffer&>(*call.created.front());
      std::shared_ptr<PaddedMemory> memory = PaddedMemory::behind_block(session_, block, wanted, call.function);
      const Session::Lock lock(session_);
      if (memory) return guards_.add(block.handle, std::make_shared<Guard>(session_, std::move(memory), grant));
      guards_.budget.give_back(grant);
      session_.reporter.report_gap(Gap::guards_lacked_memory);
    });
  }

  /// The last chance to look at the zone of memory that the layer cannot keep alive. A callback's free is not put
  /// off for that, since the driver would then see the program's calls in another order.
  void retire(const std::shared_ptr<Guard>& guard) {
    const bool readable =
        session_.device_usable() && !guard->is_out_of_reach(true) &&
        (!guard->memory->needs_commands() || (may_block() && !session_.tracker.has_unset_user_event()));
    const bool waiting = guard->is_waiting();
    const bool due = waiting && session_.inspections.take_now(*guard) && readable;
    if (waiting && !due) session_.reporter.report_gap(Gap::released_before_wait);
    session_.defer([guard, due] {
      if (due) guard->inspect();
      guard->memory->retire();
    });
  }

  void note_created(const Buffer& buffer) {
    if (const std::shared_ptr<Guard> guard = guards_.of(buffer.parent.get())) guards_.add(buffer.handle, guard);
    if (buffer.kind == Buffer::Kind::sub_buffer && !session_.options.checks.bounds)
      session_.reporter.report_gap(Gap::sub_buffers);
    if (buffer.kind == Buffer::Kind::image || buffer.kind == Buffer::Kind::other)
      session_.reporter.report_gap(Gap::other_memory_objects);
  }

  void note_launch(const Call& call, const Kernel& kernel) {
    for (std::size_t i = 0; i < kernel.buffers.size() && i < call.launch->arguments.size(); ++i) {
      const Argument& argument = call.launch->arguments[i];
      Guard* guard = guard_of(kernel.buffers[i]);
      if (guard == nullptr) continue;
      guard->note_launch(call, argument);
      if (kernel.buffers[i]->host_access ||
          (blocks_have_aliases_ && kernel.buffers[i]->kind == Buffer::Kind::shared_block))
        guard->note_other_writer();
      session_.inspections.note_launch(*guard, call.queue, *call.launch);
    }
  }

  void note_other_writer(const std::shared_ptr<Buffer>& buffer) {
    if (Guard* guard = guard_of(buffer)) guard->note_other_writer();
  }

  /// Where a mapped pointer leads straight into the buffer, the host may have written past it.
  void note_unmapping(const Call& call, const Unmap& unmap) {
    Guard* guard = guard_of(unmap.object);
    if (guard == nullptr || !unmap.object->context->devices.front()->cpu) return;
    if (guard->memory->address() != 0 && !guard->is_waiting() && unmap.mapping) {
      guard->last_mapping = unmap.mapping;
      inspect_after_mapping(call, *guard);
    } else if (!unmap.mapping || unmap.mapping->writes) {
      guard->note_other_writer();
    }
  }

  void note_unmapped(const Call& call, const Unmap& unmap) {
    Guard* guard = guard_of(unmap.object);
    if (guard == nullptr || guard->mappings == 0) return;
    --guard->mappings;
    guard->last_unmapping = call.command;
    session_.inspections.resume(*guard);
  }

  void inspect_after_mapping(const Call& call, Guard& guard) {
    session_.defer(
        [&call, mapping = guard.last_mapping, held = std::static_pointer_cast<Guard>(guard.shared_from_this())] {
          held->inspect_after_mapping(call, *mapping);
        });
  }

  /// The host may have kept its pointer beyond the unmapping.
  void inspect_unmapped_arguments(const Call& call) {
    for (const std::shared_ptr<Buffer>& buffer : call.kernel->buffers) {
      Guard* guard = guard_of(buffer);
      if (guard == nullptr || !guard->last_mapping) continue;
      if (!guard->is_waiting()) inspect_after_mapping(call, *guard);
      guard->last_mapping.reset();
    }
  }

  Session& session_;
  HeldParents parents_;
  PlainFlags plain_flags_;
  bool blocks_have_aliases_ = false;  ///< A kernel can reach shared memory that is none of its arguments.
  std::map<std::uint32_t, Padding> paddings_;
  std::map<const Call*, ZoneBudget::Grant> granted_;  ///< For the blocks that are being allocated.
  GuardTable guards_;
  Migrations migrations_{session_, guards_};
};

}  // namespace

std::unique_ptr<Observer> checks::guard_zones(Session& session) {
  return session.options.guards ? std::make_unique<GuardZones>(session) : nullptr;
}

}  // namespace cldiag::layer
