// Objects that one place of the program makes again and again. An object counts as abandoned while it is neither
// released nor used, although that place has made another. So a program may keep its data until it ends.
#include <unordered_map>

#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

/// The objects of one type that one thread makes at one place, for one device or in one context.
struct Series {
  std::weak_ptr<Object> latest;
  platform::CallSite site;
  protocol::AbandonedCount abandoned;
  std::optional<std::size_t> published;  ///< Its place in the slot.
};

class AbandonedObjects final : public Observer {
 public:
  explicit AbandonedObjects(Session& session) : session_(session) {}

  bool observes_end(Function function) const override {
    return kind_of(function) == CallKind::create || kind_of(function) == CallKind::build;
  }

  void before_call(Call& call) override {
    if (call.kind == CallKind::release || call.kind == CallKind::retain || call.kind == CallKind::query) return;
    for (const HandleUse& use : call.handles()) {
      if (use.state == HandleUse::State::live) note_use(*use.object, call);
    }
    if (call.queue && call.queue->context) note_use(*call.queue->context, call);
    if (const Transfer* transfer = call.get<Transfer>()) {
      for (const MemoryUse& use : transfer->uses) note_use(use.buffer, call);
    }
    if (!call.launch) return;
    for (const std::shared_ptr<Buffer>& buffer : call.kernel->buffers) note_use(buffer, call);
  }

  void after_call(Call& call) override {
    if (call.code != CL_SUCCESS) return;
    if (call.function == Function::clBuildProgram) add_program(call.object<Program>());
    if (call.kind != CallKind::create) return;
    for (const std::shared_ptr<Object>& object : call.created) {
      const auto* buffer = dynamic_cast<const Buffer*>(object.get());
      const auto* context = dynamic_cast<const Context*>(object.get());
      const auto* queue = dynamic_cast<const Queue*>(object.get());
      if (context != nullptr && !context->devices.empty()) add(object, context->devices.front()->number, true);
      if (queue != nullptr && queue->device) add(object, queue->device->number, true);
      if (buffer != nullptr && !buffer->parent && buffer->kind != Buffer::Kind::other)
        add(object, 0, buffer->size >= large_buffer);
    }
  }

  void before_release(Call& /*call*/, Object& object) override { revive(object); }

  void after_fork() override {
    abandoned_.clear();
    series_.clear();
    published_ = 0;
  }

 private:
  static constexpr std::uint64_t large_buffer = 1 << 20;

  struct Entry {
    Series* series = nullptr;
    protocol::AbandonedCount share;
  };

  void note_use(const std::shared_ptr<Buffer>& buffer, const Call& call) {
    for (Buffer* part = buffer.get(); part != nullptr; part = part->parent.get()) note_use(*part, call);
  }

  void note_use(Object& object, const Call& call) {
    object.was_launched = object.was_launched || call.launch != nullptr;
    if (object.is_abandoned && object.type != ObjectType::program) revive(object);
  }

  /// Other options give another program, so only copies count.
  void add_program(const std::shared_ptr<Program>& program) {
    const std::shared_ptr<const ProgramSource> source = program ? program->source.lock() : nullptr;
    if (!source || source->units.empty() || !program->context) return;
    add(program, std::hash<std::string>()(source->units[0].source + source->units[0].options) + program->context->id,
        false);
  }

  /// A wrapper makes all objects at one place, so rare ones are told apart by their whole stacks.
  void add(const std::shared_ptr<Object>& object, std::uint64_t group, bool by_stack) {
    constexpr std::size_t most_series = 4096;
    const platform::CallSite& site = object->created_at;
    std::uint64_t place = reinterpret_cast<std::uintptr_t>(site.caller);
    for (std::size_t i = 0; by_stack && site.frames && i < site.frames->size(); ++i)
      place = place * 31 + reinterpret_cast<std::uintptr_t>((*site.frames)[i]);
    for (std::size_t i = 0; by_stack && site.script && i < site.script->size(); ++i)
      place = place * 31 + (*site.script)[i].line;
    const std::tuple key(object->type, std::this_thread::get_id(), place, group);
    if (series_.size() >= most_series && !series_.contains(key)) return;
    Series& series = series_[key];
    const std::shared_ptr<Object> earlier = std::exchange(series.latest, object).lock();
    if (site.frames || !series.site.frames) series.site = site;
    if (!earlier || earlier == object || earlier->references == 0 || earlier->is_abandoned) return;
    const std::uint64_t bytes = earlier->type == ObjectType::buffer    ? static_cast<Buffer&>(*earlier).size
                                : earlier->type == ObjectType::context ? static_cast<Context&>(*earlier).live_bytes
                                                                       : 0;
    const bool has_worked = earlier->was_launched || earlier->type == ObjectType::program;
    const Entry& entry = abandoned_[earlier->id] = {&series, {1, bytes, has_worked ? 1U : 0U, has_worked ? bytes : 0}};
    earlier->is_abandoned = true;
    series.abandoned.add(entry.share, 1);
    publish(series, earlier->type);
  }

  void revive(Object& object) {
    if (!std::exchange(object.is_abandoned, false)) return;
    const auto entry = abandoned_.extract(object.id);
    if (!entry) return;
    entry.mapped().series->abandoned.add(entry.mapped().share, -1);
    publish(*entry.mapped().series, object.type);
  }

  void publish(Series& series, ObjectType type) {
    auto& counts = session_.slot().counters.abandoned;
    if (!series.published && published_ < counts.size() && series.abandoned.is_leak(type)) {
      series.published = published_++;
      session_.reporter.report(protocol::ObjectsAbandoned{type, *series.published},
                               {{protocol::Role::call, series.site}});
    }
    if (series.published) counts.at(*series.published) = series.abandoned;
  }

  Session& session_;
  std::map<std::tuple<ObjectType, std::thread::id, std::uint64_t, std::uint64_t>, Series> series_;
  std::unordered_map<std::uint64_t, Entry> abandoned_;
  std::size_t published_ = 0;
};

}  // namespace

std::unique_ptr<Observer> checks::abandoned_objects(Session& session) {
  return std::make_unique<AbandonedObjects>(session);
}

}  // namespace cldiag::layer
