#include "layer/tracker/tracker.hpp"

#include <utility>

#include "layer/platform/process.hpp"

namespace cldiag::layer {

void Tracker::look_up(HandleUse& use) const {
  if (use.handle == nullptr) return;
  use.state = HandleUse::State::unknown;
  const auto found = objects_.find(use.handle);
  if (found == objects_.end() || found->second->type != use.type) return;
  const Object& object = *found->second;
  // Contexts and programs live on in what was made from them, and programs get them back by queries.
  if (object.references > 0 || object.may_return || use.type == ObjectType::context ||
      use.type == ObjectType::program) {
    use.state = HandleUse::State::live;
  } else if (is_released(object)) {
    use.state = HandleUse::State::released;
  }
  use.object = found->second;
}

bool Tracker::is_released(const Object& object) const {
  const bool doubtful = object.may_return || (object.type == ObjectType::event ? unseen_commands_ : unseen_objects_);
  return object.references == 0 && !doubtful;
}

void Tracker::begin(Call& call) {
  for (HandleUse& use : call.handles()) {
    look_up(use);
    if (use.state == HandleUse::State::unknown && use.handle != nullptr && use.type != ObjectType::event &&
        platform::may_have_missed_calls())
      began_late_ = unseen_objects_ = unseen_commands_ = true;
  }
  for (cl_event handle : call.wait_list) {
    HandleUse& use = call.wait_uses.emplace_back(HandleUse{handle, ObjectType::event});
    look_up(use);
    if (use.state == HandleUse::State::live) call.awaited.push_back(std::static_pointer_cast<Event>(use.object));
  }
  for (const HandleUse& use : call.handles()) {
    if (use.state != HandleUse::State::live) continue;
    if (use.type == ObjectType::queue && !call.queue) call.queue = std::static_pointer_cast<Queue>(use.object);
    if (use.type == ObjectType::kernel) call.kernel = static_cast<Kernel*>(use.object.get());
  }
  if (call.queue) call.earlier_launch = call.queue->last_launch;
  note_flushes(call);
  place_in_order(call);
  if (call.kind == CallKind::release || call.function == Function::clSetMemObjectDestructorCallback)
    note_destructors(call);
  if (SetArgument* argument = call.get<SetArgument>()) look_up_argument(call, *argument);
  if (Transfer* transfer = call.get<Transfer>()) look_up_uses(*transfer);
  if (Unmap* unmap = call.get<Unmap>()) look_up_mapping(call, *unmap);
  if (CreateImage* image = call.get<CreateImage>(); image != nullptr && image->description)
    image->parent = find(image->description->buffer);
  if (const NDRange* range = call.get<NDRange>()) begin_launch(call, *range);
  if (Build* build = call.get<Build>()) note_build(call, *build);
}

std::vector<std::shared_ptr<Object>> Tracker::release(Call& call) {
  if (const FreeShared* freed = call.get<FreeShared>()) return free_blocks(*freed);
  const std::shared_ptr<Object>& object = call.handle_uses[0].object;
  if (call.kind != CallKind::release || !object || object->references == 0 || --object->references > 0) return {};
  object->released_at = platform::cheap_site();
  released_.emplace_back(object->handle, object->id);
  if (released_.size() > remembered_releases) {
    const auto found = objects_.find(released_.front().first);
    if (found != objects_.end() && found->second->id == released_.front().second && found->second->references == 0)
      objects_.erase(found);
    released_.pop_front();
  }
  return {object};
}

void Tracker::let_go(Object& object) {
  if (object.type == ObjectType::buffer && object.context && !object.was_released)
    object.context->live_bytes -= static_cast<const Buffer&>(object).own_size();
  object.was_released = true;
  if (auto* program = dynamic_cast<Program*>(&object)) program->own_source.reset();
  if (auto* kernel = dynamic_cast<Kernel*>(&object)) {
    kernel->source.reset();
    kernel->parameters.clear();
    kernel->read_only.clear();
    kernel->arguments.clear();
    kernel->buffers.clear();
    kernel->last_issued.reset();
    kernel->spare = {};
  }
}

void Tracker::add(const Call& call, const std::shared_ptr<Object>& object) {
  object->id = ++last_id_;
  if (object->type != ObjectType::context) object->context = call.context();
  had_context_ = had_context_ || object->type == ObjectType::context;
  if (auto* buffer = dynamic_cast<Buffer*>(object.get()); buffer != nullptr && buffer->kind == Buffer::Kind::image) {
    buffer->parent = std::get<CreateImage>(call.details).parent;
    buffer->origin = buffer->parent ? buffer->parent->origin : 0;
  }
  if (object->type == ObjectType::buffer && object->context)
    object->context->live_bytes += static_cast<const Buffer&>(*object).own_size();
  if (object->type == ObjectType::queue && object->context)
    object->context->queues[object->id] = std::static_pointer_cast<Queue>(object);
  if (call.function == Function::clCreateUserEvent) ++unset_user_events_;
  if (std::holds_alternative<AllocateShared>(call.details)) return add_block(std::static_pointer_cast<Buffer>(object));
  objects_[object->handle] = object;
}

void Tracker::note_query(Call& call, const Query& query) {
  // An object that a query hands to the program may be one that it has released, and now retains again.
  const auto returned = [&](auto handle) {
    std::copy_n(static_cast<const char*>(query.value), sizeof handle, reinterpret_cast<char*>(&handle));
    if (const auto object = find(handle)) object->may_return = true;
  };
  if (query.name == CL_EVENT_COMMAND_QUEUE) returned(cl_command_queue{});
  if (query.name == CL_MEM_ASSOCIATED_MEMOBJECT || query.name == CL_IMAGE_BUFFER) returned(cl_mem{});
  if (const std::shared_ptr<Event> event = call.object<Event>();
      event && query.name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
    call.polled_status = *static_cast<const cl_int*>(query.value);
    call.awaited = {event};
  }
}

void Tracker::end(Call& call) {
  if (const Build* build = call.get<Build>()) end_build(call, *build);
  Kernel* const kernel = call.kernel;
  if (call.code == CL_SUCCESS) {
    if (call.kind == CallKind::retain && call.handle_uses[0].state == HandleUse::State::live)
      ++call.handle_uses[0].object->references;
    if (const Query* query = call.get<Query>(); query != nullptr && query->value != nullptr) note_query(call, *query);
    if (const SetArgument* argument = call.get<SetArgument>(); argument != nullptr && kernel)
      set_argument(*kernel, *argument);
    if (const SetExecInfo* info = call.get<SetExecInfo>(); info != nullptr && kernel && info->value != nullptr)
      kernel->exec_info[info->name] = {std::string(static_cast<const char*>(info->value), info->size), info->function};
    if (const Specialise* given = call.get<Specialise>()) specialise(call, *given);
    if (const FindExtension* extension = call.get<FindExtension>(); extension != nullptr && extension->is_unfollowed)
      note_extension(extension->name);
    if (call.enqueues()) note_mapping(call);
    if (call.enqueues()) note_submission(call);
    if (call.confirms_completion()) note_completion(call);
  }
  note_waits(call);
  for (const std::shared_ptr<Object>& object : call.created) add(call, object);
}

}  // namespace cldiag::layer
