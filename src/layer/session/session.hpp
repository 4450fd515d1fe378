#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "layer/session/errands.hpp"
#include "layer/session/inspections.hpp"
#include "layer/session/observer.hpp"
#include "layer/session/reporter.hpp"
#include "layer/tracker/new_objects.hpp"
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {

class OwnQueue;

/// The layer in one process. It takes each call to the tracker and the observers, and has the one lock that guards
/// them all. Callbacks re-enter the layer, so that lock is never held across a call of the driver.
class Session {
 public:
  /// Holds the lock for a scope, and then runs the work that was deferred in it.
  class Lock {
   public:
    explicit Lock(Session& session);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    Session& session_;
  };

  Session(const Driver& its_driver, protocol::Channel& its_channel);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void add(std::unique_ptr<Observer> observer);

  // The path of a call. None of these throws.
  /// Whether a question about a device may go straight to the driver, and needs the path only if it fails.
  bool passes_questions() const { return passes_questions_.load(std::memory_order_relaxed); }
  void begin(Call& call);
  /// Whether an observer has made the call in the driver's place.
  bool perform(Call& call);
  void announce_launch(Call& call);
  /// If the driver has refused the call for want of memory, frees what the layer can. True if the call deserves a
  /// second try.
  bool give_way(Call& call);
  void end(Call& call);

  void before_event_callback(cl_event event, cl_int status);
  void on_timer();
  void before_exit();
  void before_fork();
  void after_fork(bool in_child);

  /// With the lock held, runs `work` once it is released. Without it, runs `work` at once.
  void defer(std::function<void()> work);
  /// The same for work that may wait for the driver. From a callback it goes to a thread of the layer.
  void defer_blocking(std::function<void()> work);
  bool holds_lock() const { return owner_.load(std::memory_order_relaxed) == std::this_thread::get_id(); }
  /// Runs `work`. If that throws, the report says that the checks were incomplete, and the program goes on.
  template <class Work>
  void contain(const Work& work) {
    try {
      work();
    } catch (const std::exception&) {
      failed_ = true;
    }
  }

  /// With the lock held: flushes the queues whose commands the call waits for, so that the layer can wait for it.
  void flush_awaited(const Call& call);
  /// Without the lock. It takes the path of the program's own calls, so that its error or hang is reported like theirs.
  /// The layer has been waiting for `waited` seconds already.
  void finish(cl_command_queue queue, double waited = 0);

  /// A queue whose commands never wait behind the program's. Called without the lock; null if the driver gives none,
  /// and in a callback.
  std::shared_ptr<OwnQueue> own_queue(const Context& context, const DeviceInfo& device);

  const Driver& driver;
  protocol::Channel& channel;
  const protocol::Options options;

  // These need the lock.
  Tracker tracker;
  Reporter reporter;
  Inspections inspections;
  protocol::Slot& slot() const { return *slot_; }
  void inspect(Inspections::Scope scope);
  bool forked() const { return forked_; }
  bool forked_with_context() const { return forked_with_context_; }
  /// Whether the layer may make calls of its own.
  bool device_usable() const { return !tracker.device_lost() && !forked_with_context_; }
  /// Whether this thread may wait for the program's commands. They may depend on a user event that it sets later.
  bool may_await_commands() const { return may_block() && !tracker.has_unset_user_event(); }

  /// Called once the process has its slot.
  std::function<void()> on_start;

 private:
  template <class Notify>
  void notify(const Notify& notify_one);
  template <class Notify>
  void notify(const std::vector<Observer*>& observers, const Notify& notify_one);
  struct Audience {
    std::vector<Observer*> at_start;
    std::vector<Observer*> at_end;
  };
  const Audience& observers_of(const Call& call) const {
    return observers_of_[static_cast<std::size_t>(call.function)];
  }
  void claim_slot();
  void take_last_look();
  bool free_memory(Context& context);
  void note_progress(const Call& call);
  void release(Call& call, Object& object);

  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;
  std::vector<std::function<void()>> deferred_;
  NewObjects new_objects_;
  protocol::Slot* slot_ = nullptr;
  std::unique_ptr<protocol::Slot> private_slot_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> passes_questions_ = false;
  Errands errands_;
  bool inspection_asked_ = false;
  bool forked_ = false;
  bool forked_with_context_ = false;
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::shared_ptr<OwnQueue>> own_queues_;
  std::vector<std::unique_ptr<Observer>> observers_;
  std::array<Audience, names(Function{}).size()> observers_of_;
  std::vector<Observer*> launch_listeners_;
  std::vector<Observer*> launch_performers_;
};

}  // namespace cldiag::layer
