// Says which uses of sub-buffers and queues the program makes, in the words of recording/triggers.hpp. Only cldiag's
// own process knows on which drivers one of them is the trigger of a known defect.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

class DefectTriggers final : public Observer {
 public:
  explicit DefectTriggers(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return is_command(kind_of(function)) || function == Function::clCreateSubBuffer ||
           function == Function::clCreateBuffer || function == Function::clFlush || function == Function::clFinish;
  }

  bool observes_end(Function function) const override { return kind_of(function) == CallKind::create; }

  void before_call(Call& call) override {
    if (call.queue && !call.enqueues()) note_flush(call, *call.queue);
    if (call.misused || (parts_.empty() && unused_.empty())) return;
    const auto note = [&](const std::shared_ptr<Buffer>& buffer) { note_use(call, buffer.get()); };
    if (call.launch) std::ranges::for_each(call.kernel->buffers, note);
    if (const Transfer* transfer = call.get<Transfer>())
      std::ranges::for_each(transfer->uses, note, &MemoryUse::buffer);
    const Migrate* wanted = call.get<Migrate>();
    if (wanted == nullptr) return;
    for (cl_mem handle : wanted->objects) {
      const std::shared_ptr<Buffer> buffer = session_.tracker.find(handle);
      const Part* part = part_of(buffer.get());
      if (part != nullptr && (wanted->flags & CL_MIGRATE_MEM_OBJECT_HOST) == 0) continue;
      if (buffer && parts_.contains(buffer->id) && (wanted->flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0)
        report(call, "parent");
      if (part != nullptr && part->was_launched && unused_.contains(buffer->parent->id)) report(call, "unused-parent");
      note(buffer);
    }
  }

  void after_call(Call& call) override {
    const auto* made = call.created.empty() ? nullptr : dynamic_cast<const Buffer*>(call.created.front().get());
    if (made != nullptr && made->kind == Buffer::Kind::sub_buffer && made->parent)
      parts_[made->parent->id][made->id] = {{made->origin, made->origin + made->size}};
    if (made != nullptr && made->kind == Buffer::Kind::buffer && (made->flags & CL_MEM_COPY_HOST_PTR) != 0)
      unused_.insert(made->id);
  }

  void before_release(Call& call, Object& object) override {
    flushed_.erase(object.id);
    if (object.type != ObjectType::buffer) return;
    unused_.erase(object.id);
    const auto* buffer = dynamic_cast<const Buffer*>(&object);
    const Part* found = part_of(buffer);
    if (found == nullptr) return;
    const Part own = *found;
    std::map<std::uint64_t, Part>& others = parts_[buffer->parent->id];
    others.erase(buffer->id);
    constexpr std::size_t most_compared = 256;
    for (auto other = others.begin(); others.size() <= most_compared && other != others.end(); ++other) {
      const Part& part = other->second;
      if (part.bytes.overlaps(own.bytes)) report(call, "overlapping");
      if (own.was_launched && part.was_launched && own.bytes.begin < part.bytes.begin &&
          part.bytes.end < own.bytes.end && unused_.contains(buffer->parent->id))
        report(call, "unused-parent");
    }
    if (others.empty()) parts_.erase(buffer->parent->id);
  }

 private:
  struct Part {
    Interval bytes;
    bool was_launched = false;
  };

  Part* part_of(const Buffer* buffer) {
    if (buffer == nullptr || !buffer->parent) return nullptr;
    const auto all = parts_.find(buffer->parent->id);
    return all != parts_.end() && all->second.contains(buffer->id) ? &all->second[buffer->id] : nullptr;
  }

  void note_flush(const Call& call, const Queue& queue) {
    if (call.function == Function::clFlush) flushed_[queue.id] = queue.submitted;
    const auto flushed = flushed_.find(queue.id);
    if (call.function == Function::clFinish && flushed != flushed_.end() && flushed->second == queue.submitted &&
        queue.completed_launch < queue.last_launch)
      report(call, "after-flush");
  }

  void note_use(const Call& call, const Buffer* buffer) {
    if (buffer != nullptr) unused_.erase(buffer->id);
    if (Part* part = part_of(buffer)) call.launch ? void(part->was_launched = true) : report(call, "sub-buffer");
  }

  void report(const Call& call, std::string_view trait) {
    if (reported_.emplace(call.function, trait).second)
      session_.reporter.report(call, protocol::TriggerUsed{text("{} {}", name_of(call.function), trait)});
  }

  Session& session_;
  std::map<std::uint64_t, std::uint64_t> flushed_;  ///< How many commands each queue had at its last clFlush.
  std::set<std::pair<Function, std::string_view>> reported_;
  std::map<std::uint64_t, std::map<std::uint64_t, Part>> parts_;  ///< The live sub-buffers, by their parents.
  std::set<std::uint64_t> unused_;  ///< The buffers with the host's data that no command has had yet.
};

}  // namespace

std::unique_ptr<Observer> checks::defect_triggers(Session& session) {
  return std::make_unique<DefectTriggers>(session);
}

}  // namespace cldiag::layer
