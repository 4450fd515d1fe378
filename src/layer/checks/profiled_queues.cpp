// Turns profiling on for each queue, so that its launches can be timed, and answers the program as if it were off.
#include "layer/checks/checks.hpp"

namespace cldiag::layer {
namespace {

template <class Pointer>
Pointer pointer_in(const Call& call, std::size_t argument) {
  return reinterpret_cast<Pointer>(call.words[argument]);
}

class ProfiledQueues final : public Observer {
 public:
  explicit ProfiledQueues(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return function == Function::clCreateCommandQueue || function == Function::clCreateCommandQueueWithProperties ||
           function == Function::clGetCommandQueueInfo || function == Function::clGetEventProfilingInfo;
  }

  void before_call(Call& call) override {
    const std::shared_ptr<Event> event = call.object<Event>();
    if (event && event->queue && event->queue->own_properties) call.withheld = CL_PROFILING_INFO_NOT_AVAILABLE;
  }

  bool perform(Call& call) override { return call.kind == CallKind::create ? create(call) : list_properties(call); }

  void after_call(Call& call) override {
    if (call.code != CL_SUCCESS) return;
    if (call.kind == CallKind::create && !call.created.empty() && !asks_for(call, CL_QUEUE_PROFILING_ENABLE)) {
      auto& queue = static_cast<Queue&>(*call.created.front());
      if (queue.is_profiled) queue.own_properties = listed_properties(call);
    }
    if (is_hidden(call, CL_QUEUE_PROPERTIES) && call.words[3] != 0)
      *pointer_in<cl_command_queue_properties*>(call, 3) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  }

 private:
  /// With the 0 at its end; empty if the program gave no list.
  static std::vector<cl_queue_properties> listed_properties(const Call& call) {
    if (call.function == Function::clCreateCommandQueue || call.words[2] == 0) return {};
    const auto* const first = pointer_in<const cl_queue_properties*>(call, 2);
    const cl_queue_properties* last = first;
    while (*last != 0) last += 2;
    return {first, last + 1};
  }

  static bool asks_for(const Call& call, cl_command_queue_properties flags) {
    if (call.function == Function::clCreateCommandQueue) return (call.words[2] & flags) != 0;
    const std::vector<cl_queue_properties> list = listed_properties(call);
    for (std::size_t i = 0; i + 1 < list.size(); i += 2) {
      if (list[i] == CL_QUEUE_PROPERTIES && (list[i + 1] & flags) != 0) return true;
    }
    return false;
  }

  static bool is_hidden(const Call& call, cl_command_queue_info name) {
    return call.function == Function::clGetCommandQueueInfo && call.queue && call.queue->own_properties &&
           call.words[1] == name;
  }

  /// Rusticl 22.3 has none, and answers for the times of any event with 0.
  bool has_timer(const Context& context, cl_device_id device) const {
    if (std::ranges::none_of(context.devices, [&](const auto& own) { return own->handle == device; })) return false;
    std::size_t resolution = 1;
    session_.driver.clGetDeviceInfo(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution, &resolution,
                                    nullptr);
    return resolution != 0;
  }

  /// If the driver refuses, it gets the program's own call.
  bool create(Call& call) const {
    if (!call.context() || asks_for(call, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) return false;
    auto* const context = pointer_in<cl_context>(call, 0);
    auto* const device = pointer_in<cl_device_id>(call, 1);
    if (!has_timer(*call.context(), device)) return false;
    if (call.function == Function::clCreateCommandQueue) {
      call.result =
          session_.driver.clCreateCommandQueue(context, device, call.words[2] | CL_QUEUE_PROFILING_ENABLE, nullptr);
      return call.result != nullptr;
    }
    std::vector<cl_queue_properties> list = listed_properties(call);
    if (list.empty()) list = {0};
    std::size_t at = 0;
    while (list[at] != 0 && list[at] != CL_QUEUE_PROPERTIES) at += 2;
    if (list[at] == 0) list.insert(list.end() - 1, {CL_QUEUE_PROPERTIES, 0});
    list[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    call.result = session_.driver.clCreateCommandQueueWithProperties(context, device, list.data(), nullptr);
    return call.result != nullptr;
  }

  bool list_properties(Call& call) const {
    if (!is_hidden(call, CL_QUEUE_PROPERTIES_ARRAY) ||
        session_.driver.clGetCommandQueueInfo(call.queue->get(), CL_QUEUE_PROPERTIES_ARRAY, 0, nullptr, nullptr) !=
            CL_SUCCESS)
      return false;
    const std::vector<cl_queue_properties>& list = *call.queue->own_properties;
    const std::size_t bytes = list.size() * sizeof(cl_queue_properties);
    if (call.words[3] != 0 && call.words[2] < bytes) call.code = CL_INVALID_VALUE;
    if (call.words[3] != 0 && call.code == CL_SUCCESS)
      std::ranges::copy(list, pointer_in<cl_queue_properties*>(call, 3));
    if (call.words[4] != 0 && call.code == CL_SUCCESS) *pointer_in<std::size_t*>(call, 4) = bytes;
    return true;
  }

  Session& session_;
};

}  // namespace

std::unique_ptr<Observer> checks::profiled_queues(Session& session) {
  return session.options.times_launches ? std::make_unique<ProfiledQueues>(session) : nullptr;
}

}  // namespace cldiag::layer
