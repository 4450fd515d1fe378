#include "layer/session/session.hpp"

#include <future>

#include "cldiag/base/clock.hpp"
#include "layer/platform/crash.hpp"
#include "layer/platform/process.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {

Session::Lock::Lock(Session& session) : session_(session) {
  session_.mutex_.lock();
  session_.owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

Session::Lock::~Lock() {
  std::vector<std::function<void()>> deferred;
  deferred.swap(session_.deferred_);
  if (session_.failed_)
    session_.contain([&] { session_.reporter.report_gap(protocol::CoverageGap::Kind::internal_error); });
  session_.owner_.store({}, std::memory_order_relaxed);
  session_.mutex_.unlock();
  for (const std::function<void()>& work : deferred) session_.contain(work);
}

Session::Session(const Driver& its_driver, protocol::Channel& its_channel)
    : driver(its_driver),
      channel(its_channel),
      options(its_channel.options),
      reporter(options.host_sites),
      new_objects_(its_driver) {}

Session::~Session() {
  observers_.clear();
  inspections = {};
  tracker = {};
  own_queues_.clear();
}

void Session::defer(std::function<void()> work) {
  if (forked_with_context_) return;
  holds_lock() ? deferred_.push_back(std::move(work)) : work();
}

void Session::defer_blocking(std::function<void()> work) {
  if (may_block()) return defer(std::move(work));
  if (!forked_with_context_) errands_.add([this, errand = std::move(work)] { contain(errand); });
}

template <class Notify>
void Session::notify(const Notify& notify_one) {
  for (const std::unique_ptr<Observer>& observer : observers_) contain([&] { notify_one(*observer); });
}

template <class Notify>
void Session::notify(const std::vector<Observer*>& observers, const Notify& notify_one) {
  for (Observer* observer : observers) contain([&] { notify_one(*observer); });
}

void Session::add(std::unique_ptr<Observer> observer) {
  for (std::size_t number = 1; number < observers_of_.size(); ++number) {
    const auto function = static_cast<Function>(number);
    if (!observer->observes(function)) continue;
    if (observer->observes_start(function)) observers_of_.at(number).at_start.push_back(observer.get());
    if (observer->observes_end(function)) observers_of_.at(number).at_end.push_back(observer.get());
  }
  if (observer->at_launch() == Observer::AtLaunch::listens) launch_listeners_.push_back(observer.get());
  if (observer->at_launch() == Observer::AtLaunch::performs) launch_performers_.push_back(observer.get());
  observers_.push_back(std::move(observer));
}

void Session::claim_slot() {
  for (protocol::Slot& candidate : std::span(channel.slots).first(protocol::Channel::most_processes)) {
    std::int64_t free = 0;
    if (slot_ == nullptr && candidate.process.compare_exchange_strong(free, platform::process_id())) slot_ = &candidate;
  }
  if (slot_ == nullptr) {
    ++channel.turned_away;
    private_slot_ = std::make_unique<protocol::Slot>();
    slot_ = private_slot_.get();
  }
  slot_->name.set(platform::process_name());
  reporter.write_to(private_slot_ ? nullptr : &slot_->journal);
  passes_questions_ = options.recording.limit == 0;
  if (on_start) on_start();
}

void Session::note_progress(const Call& call) {
  // A loop that polls an event is no progress. One thread at a time writes, so no locked instruction is needed.
  if (call.kind != CallKind::query)
    slot_->progress.store(slot_->progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void Session::release(Call& call, Object& object) {
  notify([&](Observer& observer) { observer.before_release(call, object); });
  Tracker::let_go(object);
  if (object.type == ObjectType::event) return;
  slot_->counters.uninspected = inspections.waiting();
  const bool ends_work = object.type == ObjectType::context || object.type == ObjectType::queue;
  inspect(ends_work ? Inspections::Scope::complete : Inspections::Scope::released);
  if (object.type == ObjectType::context)
    std::erase_if(own_queues_, [&](const auto& entry) { return entry.first.first == object.id; });
}

void Session::begin(Call& call) {
  if (call.blocking) call.began = now_seconds();
  if (call.kind != CallKind::query && !sets_argument(call.function) && options.host_sites)
    contain([&] { platform::note_script(options.checks.any()); });
  const Lock lock(*this);
  contain([&] {
    if (slot_ == nullptr) claim_slot();
    if (call.kind != CallKind::query) slot_->calls.begin(call.function);
    note_progress(call);
    tracker.begin(call);
    if (call.launch) slot_->counters.launches = call.launch->number;
    notify(observers_of(call).at_start, [&](Observer& observer) { observer.before_call(call); });
    for (const std::shared_ptr<Object>& object : tracker.release(call)) release(call, *object);
    // This spares most launches a third turn with the lock.
    call.is_announced = call.launch && launch_performers_.empty() && deferred_.empty() && call.withheld == CL_SUCCESS;
    if (call.is_announced) notify(launch_listeners_, [&](Observer& observer) { observer.before_launch(call); });
  });
}

bool Session::perform(Call& call) {
  if (call.withheld != CL_SUCCESS) {
    call.code = call.withheld;
    return true;
  }
  if (call.is_announced) return false;
  bool performed = false;
  if (call.launch || call.kind == CallKind::create || call.get<Migrate>() != nullptr ||
      call.function == Function::clGetCommandQueueInfo)
    notify(call.launch ? launch_performers_ : observers_of(call).at_start,
           [&](Observer& observer) { performed = performed || observer.perform(call); });
  if (call.launch && !performed) announce_launch(call);
  return performed;
}

void Session::announce_launch(Call& call) {
  const Lock lock(*this);
  notify(launch_listeners_, [&](Observer& observer) { observer.before_launch(call); });
}

bool Session::give_way(Call& call) {
  const AllocateShared* block = call.get<AllocateShared>();
  const bool creates = call.kind == CallKind::create || block != nullptr;
  const std::shared_ptr<Context> context = creates || call.enqueues() ? call.context() : nullptr;
  if (!context || context->devices.empty()) return false;
  // clSVMAlloc gives no reason.
  const bool lacks_memory =
      call.function == Function::clSVMAlloc
          ? call.result == nullptr && block != nullptr && block->size - 1 < context->devices.front()->largest_buffer
          : call.code == CL_MEM_OBJECT_ALLOCATION_FAILURE || call.code == CL_OUT_OF_HOST_MEMORY ||
                (creates && call.code == CL_OUT_OF_RESOURCES);
  bool freed = false;
  if (lacks_memory) contain([&] { freed = free_memory(*context); });
  return freed;
}

bool Session::free_memory(Context& context) {
  if (const Lock lock(*this); !device_usable()) return false;
  // Callbacks may have released buffers that the layer has yet to let go of.
  bool freed = may_block() && !errands_.wait(0) && errands_.wait(1);
  notify([&](Observer& observer) { freed = observer.give_way(context) || freed; });
  std::vector<std::shared_ptr<Queue>> queues;
  {
    const Lock lock(*this);
    const bool gave_up_buffers = inspections.give_up_kept();
    if (!context.has_given_way.exchange(false) && !gave_up_buffers) return freed;
    for (const auto& [id, queue] : context.queues) queues.push_back(queue.lock());
  }
  // A driver frees a buffer only once the commands that use it have ended.
  for (const std::shared_ptr<Queue>& queue : queues) {
    std::shared_ptr<_cl_event> unfinished;
    if (queue) drain(*this, *queue, {}, unfinished);
  }
  return true;
}

void Session::end(Call& call) {
  if (call.code != CL_SUCCESS && call.kind != CallKind::query && options.host_sites)
    contain([] { platform::note_script(true); });
  if (call.result != nullptr || call.kind == CallKind::create) contain([&] { new_objects_.describe(call); });
  if (call.code != CL_SUCCESS) notify([&](Observer& observer) { observer.examine_refusal(call); });
  const Lock lock(*this);
  contain([&] {
    if (slot_ == nullptr) claim_slot();  // A callback has forked.
    if (call.kind != CallKind::query) slot_->calls.end(call.function, call.code);
    note_progress(call);
    tracker.end(call);
    slot_->counters.submissions = tracker.commands();
  });
  if (slot_ == nullptr) return;
  notify(observers_of(call).at_end, [&](Observer& observer) { observer.after_call(call); });
  // It is released only once the observers' deferred work has retained it.
  if (call.spare_event != nullptr) contain([&] { defer([this, event = call.spare_event] { own(*this, event); }); });
  if (call.launch) slot_->counters.uninspected = inspections.waiting();
  if (deferred_.empty()) Tracker::recycle_launch(call);
  if (!call.confirms_completion() || tracker.device_lost()) return;
  slot_->counters.completed_submissions = tracker.commands();
  contain([&] { inspect(Inspections::Scope::rationed); });
}

void Session::inspect(Inspections::Scope scope) {
  // A driver may hold even the layer's own read back behind a command that waits for a user event.
  if (inspections.waiting() == 0 || !device_usable() || tracker.has_unset_user_event()) return;
  if (!may_block()) {
    // All else can wait for the program's next call from outside a callback.
    if (scope == Inspections::Scope::released && !std::exchange(inspection_asked_, true)) {
      defer_blocking([this, scope] {
        const Lock lock(*this);
        inspection_asked_ = false;
        inspect(scope);
      });
    }
    return;
  }
  const double began = now_seconds();
  Inspections::Batch batch = inspections.take(scope, began);
  if (batch.empty()) return;
  defer([this, began, due = std::move(batch)] {
    const OwnWork marked;
    for (const std::shared_ptr<Inspectable>& item : due) item->inspect();
    const Lock lock(*this);
    inspections.note_time(began, now_seconds());
    slot_->counters.uninspected = inspections.waiting();
  });
}

void Session::flush_awaited(const Call& call) {
  for (const std::shared_ptr<Event>& event : call.awaited) {
    if (event->queue && event->queue->references > 0)
      defer([this, other = event->queue->get()] { driver.clFlush(other); });
  }
}

void Session::finish(cl_command_queue queue, double waited) {
  Call call(Function::clFinish);
  call.handle_uses[call.handle_count++] = {queue, ObjectType::queue};
  begin(call);
  call.began -= waited;
  call.code = driver.clFinish(queue);
  end(call);
  const Lock lock(*this);
  inspect(Inspections::Scope::complete);
}

std::shared_ptr<OwnQueue> Session::own_queue(const Context& context, const DeviceInfo& device) {
  if (!may_block()) return nullptr;
  const std::pair key(context.id, device.number);
  if (const Lock lock(*this); own_queues_.contains(key)) return own_queues_[key];
  cl_command_queue handle = driver.clCreateCommandQueue(context.get(), device.handle, 0, nullptr);
  if (handle == nullptr) return nullptr;
  auto made = std::make_shared<OwnQueue>(*this, handle);
  const Lock lock(*this);
  return context.references > 0 ? own_queues_.try_emplace(key, made).first->second : made;
}

void Session::before_event_callback(cl_event event, cl_int status) {
  if (options.recording.limit == 0 || platform::is_shutting_down()) return;
  const Lock lock(*this);
  notify([&](Observer& observer) { observer.before_event_callback(event, status); });
}

void Session::on_timer() {
  const Lock lock(*this);
  if (slot_ != nullptr) notify([](Observer& observer) { observer.on_timer(); });
}

void Session::before_exit() {
  // An exit from a signal handler or a callback may come in the middle of a call.
  if (holds_lock()) return;
  const bool in_call = platform::this_thread().function != Function::none;
  if (in_call && may_block()) return;
  notify([](Observer& observer) { observer.before_exit(); });
  errands_.wait(may_block() ? 2 : 0);
  errands_.close();
  if (may_block()) take_last_look();
  if (slot_ != nullptr) slot_->exiting = 1;
}

void Session::take_last_look() {
  using namespace std::chrono_literals;
  if (const Lock lock(*this); slot_ == nullptr || inspections.waiting() == 0 || !device_usable()) return;
  // It runs on a thread of its own, so that a driver that does not answer cannot keep the program from ending.
  contain([&] {
    const auto done = std::make_shared<std::promise<void>>();
    const auto look = [this, done] {
      contain([&] {
        const Lock lock(*this);
        inspect(Inspections::Scope::everything);
      });
      done->set_value();
    };
    const std::future<void> finished = done->get_future();
    const auto patience = 2s + 100us * slot_->counters.uninspected;
    if (platform::start_thread(look)) finished.wait_for(patience);
  });
}

void Session::before_fork() { mutex_.lock(); }

void Session::after_fork(bool in_child) {
  if (in_child) {
    slot_ = nullptr;  // A child that never calls OpenCL takes none.
    passes_questions_ = false;
    forked_ = true;
    errands_.forget();
    forked_with_context_ = tracker.had_context();
    reporter.write_to(nullptr);
    notify([](Observer& observer) { observer.after_fork(); });
  }
  mutex_.unlock();
}

}  // namespace cldiag::layer
