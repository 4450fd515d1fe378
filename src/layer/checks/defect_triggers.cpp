// Says which uses of sub-buffers the program makes, in the words of recording/triggers.hpp. Only cldiag's own process
// knows on which drivers one of them is the trigger of a known defect.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

class DefectTriggers final : public Observer {
 public:
  explicit DefectTriggers(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return is_command(kind_of(function)) || function == Function::clCreateSubBuffer;
  }

  void before_call(Call& call) override {
    if (!has_parts_ || call.misused) return;
    const auto note = [&](const std::shared_ptr<Buffer>& buffer) {
      if (!buffer || buffer->kind != Buffer::Kind::sub_buffer) return;
      if (call.launch) launched_[buffer->parent->id][buffer->id] = {buffer->origin, buffer->origin + buffer->size};
      if (!call.launch && reported_.insert(call.function).second) report(call, "sub-buffer");
    };
    if (call.launch) std::ranges::for_each(call.kernel->buffers, note);
    if (const Transfer* transfer = call.get<Transfer>())
      std::ranges::for_each(transfer->uses, note, &MemoryUse::buffer);
    if (const Migrate* wanted = call.get<Migrate>();
        wanted != nullptr && (wanted->flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0) {
      for (cl_mem handle : wanted->objects) note(session_.tracker.find(handle));
    }
  }

  void after_call(Call& call) override { has_parts_ = has_parts_ || call.function == Function::clCreateSubBuffer; }

  void before_release(Call& call, Object& object) override {
    const auto* part = launched_.empty() ? nullptr : dynamic_cast<const Buffer*>(&object);
    const auto siblings = part != nullptr && part->parent ? launched_.find(part->parent->id) : launched_.end();
    if (siblings == launched_.end() || siblings->second.erase(part->id) == 0) return;
    const auto is_inside = [&](const auto& other) {
      return other.second.begin >= part->origin && other.second.end <= part->origin + part->size &&
             other.second.size() < part->size;
    };
    constexpr std::size_t most_compared = 256;
    if (siblings->second.size() <= most_compared && std::ranges::any_of(siblings->second, is_inside) &&
        reported_.insert(call.function).second)
      report(call, "overlapping");
    if (siblings->second.empty()) launched_.erase(siblings);
  }

 private:
  void report(const Call& call, std::string_view trait) {
    session_.reporter.report(call, protocol::TriggerUsed{text("{} {}", name_of(call.function), trait)});
  }

  Session& session_;
  bool has_parts_ = false;
  std::set<Function> reported_;
  /// By their parents, the live sub-buffers that a kernel has had.
  std::map<std::uint64_t, std::map<std::uint64_t, Interval>> launched_;
};

}  // namespace

std::unique_ptr<Observer> checks::defect_triggers(Session& session) {
  return std::make_unique<DefectTriggers>(session);
}

}  // namespace cldiag::layer
