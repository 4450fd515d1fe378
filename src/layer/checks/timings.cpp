// Times launches on the device. Of a storm of short ones it times only a sample, since an event costs more than they
// do.
#include <deque>

#include "layer/checks/checks.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

struct TimedKernel {
  protocol::KernelTimes* times = nullptr;  ///< Null if the slot has no room for it.
  std::uint64_t launches = 0;
  std::uint64_t most_work_items = 0;
  double longest = 0;
  double reported = 0;
};

struct TimedLaunch {
  std::shared_ptr<_cl_event> event;
  TimedKernel* kernel = nullptr;
  std::uint64_t number = 0;
  std::shared_ptr<const IssuedLaunch> issued;  ///< Only with a limit.
  bool is_rewritten = false;
};

class Timings final : public Observer {
 public:
  explicit Timings(Session& session) : session_(session), limit_(session.options.launch_limit) {}

  bool observes_start(Function function) const override { return kind_of(function) == CallKind::launch; }

  void before_call(Call& call) override {
    if (!call.launch || !call.queue->is_profiled || !session_.device_usable()) return;
    call.is_timed = is_wanted(kernel_of(call), call);
    call.wants_event = call.wants_event || call.is_timed;
  }

  void after_call(Call& call) override {
    if (call.code != CL_SUCCESS) return;
    if (call.launch) note_launch(call);
    if (const Query* query = call.get<Query>(); query != nullptr && query->name == CL_EVENT_REFERENCE_COUNT)
      hide_reference(call.handle_uses[0].handle, static_cast<cl_uint*>(query->value));
    if (!call.confirms_completion()) return;
    for (const auto& [queue, launches] : pending_) {
      if (!launches.empty() && launches.front().number <= queue->completed_launch)
        collect(queue, queue->completed_launch);
    }
  }

  // An event keeps its queue and its context alive.
  void before_release(Call& /*call*/, Object& object) override {
    if (object.type != ObjectType::queue) return;
    for (const auto& [queue, launches] : pending_) {
      if (queue.get() == &object) collect(queue, UINT64_MAX);
    }
  }

  void before_exit() override {
    const Session::Lock lock(session_);
    for (const auto& [queue, launches] : pending_) collect(queue, UINT64_MAX);
  }

  void after_fork() override {
    pending_.clear();
    kernels_.clear();
    latest_ = {};
  }

 private:
  static constexpr double short_launch = 200e-6;

  TimedKernel& kernel_of(const Call& call) {
    const std::pair key(call.kernel->id, call.launch->device);
    if (latest_.first == key) return *latest_.second;
    const auto [entry, is_new] = kernels_.try_emplace({call.kernel->name, call.launch->device});
    protocol::Timings& all = session_.slot().timings;
    if (is_new && all.count < all.kernels.size()) {
      entry->second.times = &(all.kernels.at(all.count++) = {.device = call.launch->device});
      entry->second.times->name.set(call.kernel->name);
    }
    latest_ = {key, &entry->second};
    return entry->second;
  }

  bool is_wanted(const TimedKernel& kernel, const Call& call) {
    constexpr std::uint64_t first_launches = 64;
    constexpr std::uint64_t spacing = 127;
    if (pending_[call.queue].size() >= (limit_ ? 1U << 20 : 1U << 10)) return false;
    return limit_ || kernel.launches < first_launches || kernel.launches % spacing == 0 ||
           kernel.longest > short_launch || call.launch->work_items() > 2 * kernel.most_work_items;
  }

  void note_launch(Call& call) {
    constexpr std::size_t poll_spacing = 512;
    TimedKernel& kernel = kernel_of(call);
    ++kernel.launches;
    if (kernel.times != nullptr) ++kernel.times->launches;
    if (!call.is_timed || *call.driver_event() == nullptr) return;
    kernel.most_work_items = std::max(kernel.most_work_items, call.launch->work_items());
    session_.defer([this, event = *call.driver_event(), queue = call.queue,
                    launch = TimedLaunch{nullptr, &kernel, call.launch->number,
                                         limit_ ? Tracker::issued(call) : nullptr, call.is_rewritten}]() mutable {
      if (session_.driver.clRetainEvent(event) != CL_SUCCESS) return;
      const Session::Lock lock(session_);
      launch.event = own(session_, event);
      pending_[queue].push_back(std::move(launch));
      // A query may flush the queue, which only the limit is worth.
      if (limit_ && pending_[queue].size() % poll_spacing == 0) collect(queue, 0);
    });
  }

  void hide_reference(const void* event, cl_uint* references) const {
    for (const auto& [queue, launches] : pending_) {
      const auto holds_it = [&](const TimedLaunch& launch) { return launch.event.get() == event; };
      if (references != nullptr && std::ranges::any_of(launches, holds_it)) --*references;
    }
  }

  /// Takes the launches up to `last` off the list, and after them those that have ended.
  void collect(const std::shared_ptr<Queue>& queue, std::uint64_t last) {
    if (!session_.device_usable() || (!may_block() && last != UINT64_MAX)) return;
    session_.defer([this, queue, last] {
      while (const std::optional<TimedLaunch> launch = oldest(queue, last == 0 ? UINT64_MAX : last)) {
        const std::optional<double> seconds = may_block() ? seconds_of(launch->event.get()) : std::nullopt;
        if (!seconds && last == 0) return;
        const Session::Lock lock(session_);
        std::deque<TimedLaunch>& launches = pending_[queue];
        if (launches.empty() || launches.front().event != launch->event) continue;
        launches.pop_front();
        if (seconds) note_time(*launch, *seconds);
      }
      const Session::Lock lock(session_);
      if (queue->references == 0) pending_.erase(queue);
    });
  }

  std::optional<TimedLaunch> oldest(const std::shared_ptr<Queue>& queue, std::uint64_t last) {
    const Session::Lock lock(session_);
    const std::deque<TimedLaunch>& launches = pending_[queue];
    return launches.empty() || launches.front().number > last ? std::nullopt : std::optional(launches.front());
  }

  std::optional<double> seconds_of(cl_event event) const {
    const OwnWork marked;
    const auto end = ask<cl_ulong>(session_.driver.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    const auto start = ask<cl_ulong>(session_.driver.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    // Some drivers count 0, 1, 2 and 3 in place of a clock.
    return start < 1000 || end < start ? std::nullopt : std::optional(static_cast<double>(end - start) * 1e-9);
  }

  void note_time(const TimedLaunch& launch, double seconds) {
    TimedKernel& kernel = *launch.kernel;
    kernel.longest = std::max(kernel.longest, seconds);
    if (kernel.times != nullptr) kernel.times->add(launch.number, seconds, launch.is_rewritten);
    if (!limit_ || seconds <= std::max(*limit_, 1.1 * kernel.reported) || launch.is_rewritten) return;
    kernel.reported = seconds;
    protocol::LaunchTooLong event{launch.issued->launch, seconds, *limit_};
    event.launch.number = launch.number;
    session_.reporter.report(std::move(event), {{protocol::Role::call, launch.issued->site}});
  }

  Session& session_;
  const std::optional<double> limit_;
  std::map<std::pair<std::string, std::uint32_t>, TimedKernel> kernels_;  ///< By name and device.
  std::pair<std::pair<std::uint64_t, std::uint32_t>, TimedKernel*> latest_;
  std::map<std::shared_ptr<Queue>, std::deque<TimedLaunch>> pending_;
};

}  // namespace

std::unique_ptr<Observer> checks::timings(Session& session) {
  return session.options.times_launches ? std::make_unique<Timings>(session) : nullptr;
}

}  // namespace cldiag::layer
