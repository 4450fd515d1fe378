// Keeps the shared memory's list of the launches in flight, which are the suspects after a failure.
#include "cldiag/base/clock.hpp"
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

using Entry = protocol::LaunchRing::Entry;

class LaunchHistory final : public Observer {
 public:
  explicit LaunchHistory(Session& session) : session_(session) {}

  AtLaunch at_launch() const override { return AtLaunch::listens; }

  bool observes_start(Function /*function*/) const override { return false; }

  void before_launch(Call& call) override {
    // The launches in flight at the first failure stay as they are.
    if (session_.tracker.device_lost()) return;
    const Launch& launch = *call.launch;
    Kernel* const kernel = call.kernel;
    protocol::LaunchRing& ring = session_.slot().launches;
    Entry* entry = &ring.at(ring.count - 1);
    const bool in_flight = ring.count > 0 && entry->first <= entry->last;
    const bool alike = ring.count > 0 && last_.kernel == kernel->id && last_.shape == kernel->shape &&
                       entry->queue == launch.queue && last_.global_size == launch.global_size &&
                       last_.local_size == launch.local_size;
    // An entry shows the values of its first launch, so a launch with other values joins only one that is in flight.
    if (!alike || (in_flight ? entry->last + 1 < launch.number : last_.version != kernel->version)) {
      entry = &push(call, *kernel);
    } else if (!in_flight) {
      entry->first = launch.number;
      oldest_in_flight_ = std::min(oldest_in_flight_, ring.count - 1);
    }
    if (entry->first == launch.number) entry->began = now_seconds();
    entry->checked = call.accesses_checked && (entry->first == launch.number || entry->checked != 0) ? 1 : 0;
    entry->last = std::max(entry->first == launch.number ? 0 : entry->last, launch.number);
  }

  void after_call(Call& call) override {
    protocol::LaunchRing& ring = session_.slot().launches;
    if (call.launch && call.code != CL_SUCCESS && ring.at(ring.count - 1).last == call.launch->number)
      --ring.at(ring.count - 1).last;
    if (call.confirms_completion()) drop_completed();
    for (const std::shared_ptr<Object>& object : call.created) {
      if (object->type == ObjectType::queue) report_device(static_cast<const Queue&>(*object));
    }
  }

  void on_timer() override { drop_completed(); }

  void after_fork() override {
    oldest_in_flight_ = 0;
    overwritten_.clear();
  }

 private:
  Entry& push(const Call& call, const Kernel& kernel) {
    protocol::LaunchRing& ring = session_.slot().launches;
    std::shared_ptr<Queue>& queue = queues_[ring.count % queues_.size()];
    if (const Entry& oldest = ring.at(ring.count); ring.count >= queues_.size() && oldest.first <= oldest.last) {
      overwritten_[queue] = oldest.last;
      ring.overwritten = overwritten_.size();
    }
    queue = call.queue;
    last_ = {kernel.id, kernel.shape, kernel.version, call.launch->global_size, call.launch->local_size};
    return ring.push(*call.launch);
  }

  void drop_completed() {
    protocol::LaunchRing& ring = session_.slot().launches;
    oldest_in_flight_ = std::max(oldest_in_flight_, ring.count - std::min<std::uint64_t>(ring.count, queues_.size()));
    for (std::uint64_t i = oldest_in_flight_; i < ring.count; ++i) {
      Entry& entry = ring.at(i);
      if (const Queue* queue = queues_[i % queues_.size()].get())
        entry.first = std::max(entry.first, queue->completed_launch + 1);
      if (entry.first > entry.last && i == oldest_in_flight_) ++oldest_in_flight_;
    }
    if (overwritten_.empty()) return;
    std::erase_if(overwritten_, [](const auto& lost) { return lost.second <= lost.first->completed_launch; });
    ring.overwritten = overwritten_.size();
  }

  void report_device(const Queue& queue) {
    const DeviceInfo* device = queue.device.get();
    if (device != nullptr && session_.reporter.is_new<protocol::DeviceUsed>(text("{}", device->number)))
      session_.reporter.report(
          protocol::DeviceUsed{device->number, device->platform, device->name, device->driver, device->cpu});
  }

  struct LastEntry {
    std::uint64_t kernel = 0;
    std::uint64_t shape = 0;
    std::uint64_t version = 0;
    std::vector<std::uint64_t> global_size;
    std::vector<std::uint64_t> local_size;
  };

  Session& session_;
  LastEntry last_;
  std::uint64_t oldest_in_flight_ = 0;
  std::array<std::shared_ptr<Queue>, std::tuple_size_v<decltype(protocol::LaunchRing::entries)>> queues_;
  std::map<std::shared_ptr<Queue>, std::uint64_t> overwritten_;  ///< The last launch of each that has lost its entry.
};

}  // namespace

std::unique_ptr<Observer> checks::launch_history(Session& session) { return std::make_unique<LaunchHistory>(session); }

}  // namespace cldiag::layer
