// Puts the commands of a recording into one sequence. That is the order of their calls, except that a command which
// waits for a user event comes where that event is set.
#include <CL/cl.h>

#include <set>
#include <utility>

#include "cldiag/recording/recording.hpp"

namespace cldiag::recording {
namespace {

class Sequencer {
 public:
  Lines sequence;

  void add(const Call& call, const Objects& objects) {
    if (call.is(Function::clCreateUserEvent)) unfinished_.insert(call[Key::made]);
    if (call.is(Function::clSetUserEventStatus)) {
      unfinished_.erase(call[Key::event]);
      resume(objects);
    }
    const bool ends_object = call.kind() == protocol::CallKind::release || call.is(Function::clSVMFree);
    if (call.has(Key::event)) return;
    if (ends_object && !held_.empty()) return releases_.push_back(call);
    if (!is_command(call.kind())) return put(call);
    Held command{call, objects[call[Key::queue]].is_out_of_order()};
    if (!is_held_back(command)) return put(call);
    if (call.is_launch()) command.arguments = objects[call[Key::kernel]].arguments;
    hold(std::move(command));
  }

 private:
  struct Held {
    Call call;
    bool is_out_of_order = false;
    std::map<std::uint64_t, Call> arguments;
  };

  bool is_held_back(const Held& command) const {
    const Call& call = command.call;
    const bool follows_all = !command.is_out_of_order ||
                             (call.is(Function::clEnqueueMarkerWithWaitList, Function::clEnqueueBarrierWithWaitList) &&
                              !call.has(Key::waits));
    return std::ranges::any_of(call.list(Key::waits), [&](Id event) { return unfinished_.contains(event); }) ||
           std::ranges::any_of(held_, [&](const Held& earlier) {
             return earlier.call[Key::queue] == call[Key::queue] &&
                    (follows_all || earlier.call.is(Function::clEnqueueBarrierWithWaitList));
           });
  }

  void hold(Held command) {
    if (command.call.has(Key::made_event)) unfinished_.insert(command.call[Key::made_event]);
    held_.push_back(std::move(command));
  }

  void resume(const Objects& objects) {
    for (Held& command : std::exchange(held_, {})) {
      if (is_held_back(command)) {
        hold(std::move(command));
        continue;
      }
      unfinished_.erase(command.call[Key::made_event]);
      for (const auto& [index, setting] : command.arguments) put(setting);
      put(command.call);
      const Object* kernel = objects.find(command.call[Key::kernel]);
      if (kernel == nullptr) continue;
      for (const auto& [index, setting] : kernel->arguments) put(setting);
    }
    if (!held_.empty()) return;
    for (const Call& release : std::exchange(releases_, {})) put(release);
  }

  void put(Call call) {
    using enum Function;
    if (call.is(clCreateUserEvent, clWaitForEvents, clFinish, clFlush, clEnqueueMarkerWithWaitList,
                clEnqueueBarrierWithWaitList, clGetMemObjectInfo))
      return;
    call.erase(Key::waits).erase(Key::made_event);
    if (call.kind() == protocol::CallKind::transfer) call.set(Key::blocking, CL_TRUE);
    if (call.is(clCreateBuffer, clCreateSubBuffer, clCreateImage))
      call.set(Key::flags,
               call[Key::flags] & ~(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY));
    // An argument that a later call has replaced may name an object that is gone.
    if (!objects_.problem(call).empty()) return;
    objects_.apply(call);
    sequence.push_back(call.line());
  }

  Objects objects_;
  std::set<Id> unfinished_;  ///< The user events that are unset, and the events of the commands that are held back.
  std::vector<Held> held_;
  std::vector<Call> releases_;  ///< They come after the commands that are held back.
};

}  // namespace

Lines in_sequence(const Lines& calls) {
  Sequencer sequencer;
  walk(calls, [&](const Call& call, const Objects& objects) {
    sequencer.add(call, objects);
    return true;
  });
  return std::move(sequencer.sequence);
}

}  // namespace cldiag::recording
