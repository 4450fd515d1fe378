// The observer for guard zones. It hands each call to the part that it concerns, and follows launches and releases.
#include <cstring>

#include "layer/checks/checks.hpp"
#include "layer/checks/guards/answers.hpp"
#include "layer/checks/guards/block_zones.hpp"
#include "layer/checks/guards/buffer_zones.hpp"
#include "layer/checks/guards/enlarged.hpp"
#include "layer/checks/guards/mapped_zones.hpp"
#include "layer/checks/guards/migrations.hpp"
#include "layer/checks/guards/plain_flags.hpp"

namespace cldiag::layer {
namespace {

using Gap = protocol::CoverageGap::Kind;

class GuardZones final : public Observer {
 public:
  explicit GuardZones(Session& session) : session_(session) {}

  bool observes(Function function) const override { return !protocol::sets_argument(function); }

  bool perform(Call& call) override {
    if (CreateBuffer* wanted = call.get<CreateBuffer>()) return buffers_.create_buffer(call, *wanted);
    if (const CreateImage* image = call.get<CreateImage>()) return buffers_.create_image(call, *image);
    if (const Migrate* wanted = call.get<Migrate>()) return migrations_.perform(call, *wanted);
    const CreateSubBuffer* part = call.get<CreateSubBuffer>();
    return part != nullptr && buffers_.create_sub_buffer(call, *part);
  }

  bool give_way(Context& context) override {
    const bool had_spares = spares_.give_way(context);
    return migrations_.evict_unused(context) || had_spares;
  }

  void before_call(Call& call) override {
    if (all_checked_) spares_.before_call(call);
    if (call.withheld == CL_SUCCESS) call.withheld = refusal_past_end(call, session_.tracker);
    if (call.withheld != CL_SUCCESS) return;
    migrations_.before_call(call);
    if (AllocateShared* block = call.get<AllocateShared>()) blocks_.ask_for_zone(call, *block);
    mapped_.before_call(call);
    const CreateBuffer* wanted = call.get<CreateBuffer>();
    const bool lends_block =
        wanted != nullptr && (wanted->flags & CL_MEM_USE_HOST_PTR) != 0 && session_.tracker.block_at(wanted->host);
    blocks_have_aliases_ = blocks_have_aliases_ || lends_block || call.get<SetExecInfo>() != nullptr;
    const Transfer* transfer = call.get<Transfer>();
    if (transfer != nullptr && call.function == Function::clEnqueueNativeKernel) {
      for (const MemoryUse& use : transfer->uses) note_other_writer(use.buffer);
    }
  }

  void after_call(Call& call) override {
    if (call.kind == CallKind::release || call.confirms_completion()) parents_.drop_unneeded();
    for (const std::shared_ptr<Object>& object : call.created) {
      spares_.note_created(*object);
      if (object->type == ObjectType::buffer) note_created(static_cast<Buffer&>(*object));
    }
    if (const AllocateShared* block = call.get<AllocateShared>(); block != nullptr && block->extra_bytes > 0)
      blocks_.guard_block(call, *block);
    mapped_.after_call(call);
    if (session_.tracker.has_unseen_commands()) spares_.close();
    if (call.code != CL_SUCCESS) return;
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
    spares_.note_release(object);
    if (object.type != ObjectType::buffer) return;
    auto& buffer = static_cast<Buffer&>(object);
    const std::shared_ptr<Guard> guard = guards_.remove(buffer);
    if (!guard) return;
    if (buffer.kind == Buffer::Kind::shared_block) return retire(guard);
    if (trusts_checks(session_.tracker.launches()) && guard->is_as_new() && !buffer.has_destructor)
      return spares_.offer(buffer, guard->memory);
    // To keep an enlarged buffer for a later look would hold back the program's callback.
    guard->has_destructor = guard->has_destructor || (guard->memory->is_enlarged() && buffer.has_destructor);
    if (guard->has_destructor) return guard->handles == 0 ? retire(guard) : void();
    if (!session_.inspections.keep(guard)) session_.reporter.report_gap(Gap::released_before_wait);
  }

  void on_timer() override { parents_.drop_unneeded(); }

 private:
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

  void note_created(Buffer& buffer) {
    if (Guard* const guard = guard_of(buffer.parent)) {
      guard->was_divided = true;
      guards_.add(buffer.handle, buffer.parent->guard);
    }
    guards_.attach(buffer);
    if (buffer.kind == Buffer::Kind::sub_buffer && !session_.options.checks.bounds)
      session_.reporter.report_gap(Gap::sub_buffers);
    if (buffer.kind == Buffer::Kind::image || buffer.kind == Buffer::Kind::other)
      session_.reporter.report_gap(Gap::other_memory_objects);
  }

  /// A look at zones on a device takes as long as a short launch, and a checked launch cannot have damaged them. The
  /// first ones are looked at all the same, since a driver's own code might.
  bool trusts_checks(std::uint64_t launch) const {
    constexpr std::uint64_t first_launches = 64;
    return all_checked_ && launch > first_launches && !session_.options.synchronous;
  }

  void note_launch(const Call& call, const Kernel& kernel) {
    if ((!call.accesses_checked || session_.tracker.has_unseen_commands()) && std::exchange(all_checked_, false))
      spares_.close();
    const bool is_harmless = trusts_checks(call.launch->number);
    const std::shared_ptr<const IssuedLaunch>* issued = nullptr;
    for (std::size_t i = 0; i < kernel.buffers.size() && i < call.launch->arguments.size(); ++i) {
      const Argument& argument = call.launch->arguments[i];
      Guard* guard = guard_of(kernel.buffers[i]);
      if (guard == nullptr || (is_harmless && guard->skips_checked_launch(*call.launch))) continue;
      if (issued == nullptr) issued = &Tracker::issued(call);
      guard->note_launch(call, *issued, argument);
      if (kernel.buffers[i]->host_access ||
          (blocks_have_aliases_ && kernel.buffers[i]->kind == Buffer::Kind::shared_block))
        guard->note_other_writer();
      session_.inspections.note_launch(*guard, call.queue, *call.launch);
    }
  }

  static void note_other_writer(const std::shared_ptr<Buffer>& buffer) {
    if (Guard* guard = guard_of(buffer)) guard->note_other_writer();
  }

  Session& session_;
  HeldParents parents_;
  PlainFlags plain_flags_;
  bool blocks_have_aliases_ = false;  ///< A kernel can reach shared memory that is none of its arguments.
  bool all_checked_ = true;
  GuardTable guards_;
  SpareBuffers spares_{session_};
  BufferZones buffers_{session_, guards_, parents_, spares_};
  BlockZones blocks_{session_, guards_};
  MappedZones mapped_{session_};
  Migrations migrations_{session_, guards_};
};

}  // namespace

std::unique_ptr<Observer> checks::guard_zones(Session& session) {
  return session.options.guards ? std::make_unique<GuardZones>(session) : nullptr;
}

}  // namespace cldiag::layer
