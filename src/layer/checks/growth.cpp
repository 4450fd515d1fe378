// Objects, bytes and commands that pile up.
#include <unordered_map>
#include <unordered_set>

#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

constexpr std::uint64_t leaked_events = 1000;
constexpr std::uint64_t leaked_buffers = 200;
constexpr std::uint64_t leaked_buffers_when_memory_is_short = 8;
constexpr std::uint64_t longest_backlog = 32768;

/// The live objects of one type that were made while the program was launching kernels.
struct Pile {
  struct Source {
    std::uint64_t count = 0;
    platform::CallSite site;
  };
  std::uint64_t count = 0;
  std::unordered_map<const void*, Source> by_caller;

  void add(const Object& object) {
    Source& source = by_caller[object.created_at.caller];
    ++count;
    ++source.count;
    if (!source.site.frames) source.site = object.created_at;
  }
  void remove(const Object& object) {
    --count;
    --by_caller[object.created_at.caller].count;
  }
  const platform::CallSite& main_source() const {
    const auto fewer = [](const auto& a, const auto& b) { return a.second.count < b.second.count; };
    return std::max_element(by_caller.begin(), by_caller.end(), fewer)->second.site;
  }
};

class Growth final : public Observer {
 public:
  explicit Growth(Session& session) : session_(session) {}

  bool observes_start(Function /*function*/) const override { return false; }

  void after_call(Call& call) override {
    for (const std::shared_ptr<Object>& object : call.created) {
      if (object->type == ObjectType::event) add_event(*object);
      if (object->type == ObjectType::buffer) add_buffer(call, static_cast<const Buffer&>(*object));
    }
    // Memory may have run out because of a leak that is still too short to tell by itself.
    if (call.code == CL_MEM_OBJECT_ALLOCATION_FAILURE || call.code == CL_OUT_OF_HOST_MEMORY) report_shortage();
    if (call.enqueues() && call.queue && call.queue->submitted == call.queue->flushed + longest_backlog &&
        session_.reporter.is_new<protocol::QueueBacklog>())
      session_.reporter.report(call, protocol::QueueBacklog{longest_backlog, session_.tracker.latest_kernel()});
  }

  void before_release(Call& /*call*/, Object& object) override {
    // A callback's event can be retained and released once more.
    if (object.type == ObjectType::event && live_events_.erase(object.id) > 0) events_.remove(object);
    if (piled_up_.erase(object.id) > 0) buffers_.remove(object);
    publish();
  }

 private:
  void publish() const {
    session_.slot().counters.piled_up_events = events_.count;
    session_.slot().counters.piled_up_buffers = buffers_.count;
  }

  void add_event(const Object& event) {
    live_events_.insert(event.id);
    events_.add(event);
    publish();
    if (events_.count == leaked_events) report_pile(events_, {ObjectType::event, leaked_events});
  }

  void add_buffer(const Call& call, const Buffer& buffer) {
    if (buffer.kind == Buffer::Kind::sub_buffer) return;
    // Many buffers made in one go are a program's data. A leak grows launch after launch.
    const bool piled_up =
        std::exchange(launches_at_last_buffer_, session_.tracker.launches()) != session_.tracker.launches();
    if (piled_up) {
      piled_up_.insert(buffer.id);
      buffers_.add(buffer);
    }
    publish();
    if (buffers_.count == leaked_buffers) report_pile(buffers_, {ObjectType::buffer, leaked_buffers});
    if (!buffer.context) return;
    const std::uint64_t live_bytes = buffer.context->live_bytes;
    const std::uint64_t memory = buffer.context->memory_bytes();
    std::uint64_t largest = 0;
    for (const std::shared_ptr<const DeviceInfo>& device : buffer.context->devices)
      largest = std::max<std::uint64_t>(largest, device->largest_buffer);
    if (memory == 0 || live_bytes <= memory || !session_.reporter.is_new<protocol::MemoryOversubscribed>()) return;
    report_shortage();
    session_.reporter.report(call, protocol::MemoryOversubscribed{live_bytes, memory, buffer.own_size(), largest});
  }

  void report_shortage() {
    if (buffers_.count >= leaked_buffers_when_memory_is_short)
      report_pile(buffers_, {ObjectType::buffer, leaked_buffers_when_memory_is_short, "", true});
  }

  void report_pile(const Pile& pile, protocol::ObjectsPiledUp event) {
    if (!session_.reporter.is_new<protocol::ObjectsPiledUp>(text("{} {}", name_of(event.type), event.count))) return;
    event.kernel = session_.tracker.latest_kernel();
    session_.reporter.report(std::move(event), {{protocol::Role::creation, pile.main_source()}});
  }

  Session& session_;
  Pile events_;
  Pile buffers_;
  std::unordered_set<std::uint64_t> live_events_;
  std::unordered_set<std::uint64_t> piled_up_;  ///< The buffers in `buffers_`.
  std::uint64_t launches_at_last_buffer_ = 0;
};

}  // namespace

std::unique_ptr<Observer> checks::growth(Session& session) { return std::make_unique<Growth>(session); }

}  // namespace cldiag::layer
