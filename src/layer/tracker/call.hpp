#pragma once

#include <algorithm>
#include <array>

#include "cldiag/protocol/refusal.hpp"
#include "layer/tracker/details.hpp"

namespace cldiag::layer {

/// A handle among a call's arguments, and what the tracker makes of it.
struct HandleUse {
  enum class State : std::uint8_t { null, unknown, released, live };

  const void* handle = nullptr;
  ObjectType type = ObjectType::sampler;
  State state = State::null;
  std::shared_ptr<Object> object;
};

/// One OpenCL call on its way through the layer.
struct Call {
  explicit Call(Function called)
      : function(called), kind(protocol::kind_of(called)), blocking(kind == CallKind::wait) {}

  // What the program passed.
  Function function;
  CallKind kind;
  bool blocking;
  std::array<HandleUse, 3> handle_uses;
  std::size_t handle_count = 0;
  std::span<const cl_event> wait_list;
  bool malformed_wait_list = false;  ///< A length without a list, or a list without a length.
  cl_event* event = nullptr;
  Details details;
  std::span<const std::uint64_t> words;  ///< All arguments, each of which is an integer or a pointer.

  // What the tracker adds before the driver gets the call.
  std::vector<HandleUse> wait_uses;
  std::shared_ptr<Queue> queue;
  Kernel* kernel = nullptr;  ///< Its HandleUse keeps it alive.
  Events awaited;
  std::shared_ptr<Launch> launch;
  bool arguments_known = false;  ///< It is a launch, and nothing can have changed its arguments unseen.
  std::uint64_t kernel_version = 0;
  Command command;                   ///< What it enqueues; or for clFinish, all that it waits for.
  double began = 0;                  ///< For a blocking call.
  std::uint64_t earlier_launch = 0;  ///< The queue's last launch when the call began.

  // What came of it.
  cl_int code = CL_SUCCESS;
  void* result = nullptr;
  std::optional<ObjectType> result_type;
  std::vector<std::shared_ptr<Object>> created;
  std::optional<cl_int> polled_status;  ///< Of the event that the call asked about.

  // What observers tell each other.
  protocol::BrokenRule refusal;
  bool misused = false;            ///< A reported fault accounts for whatever the driver answers.
  bool runs_all_the_same = false;  ///< That fault leaves the launch valid, with an earlier value of an argument.
  bool launch_rejected = false;    ///< That fault is the launch's own, and leaves the device alive.
  bool accesses_checked = false;
  bool is_rewritten = false;  ///< The driver has got the checked form of the kernel.
  bool is_timed = false;
  bool is_announced = false;              ///< No observer has anything left to do before the driver gets this launch.
  cl_int withheld = CL_SUCCESS;           ///< The answer to a call that the driver must not get, or not again.
  std::shared_ptr<_cl_event> extra_wait;  ///< An observer's own command, which the command must come after.
  bool wants_event = false;               ///< An observer needs the command's event. To keep it, it retains it.
  cl_event spare_event = nullptr;

  /// Where the driver is to put the command's event.
  cl_event* driver_event() { return event == nullptr && wants_event ? &spare_event : event; }

  /// The program's wait list with `extra_wait`.
  std::vector<cl_event> all_waits() const {
    std::vector<cl_event> waits(wait_list.size() + (extra_wait ? 1 : 0), extra_wait.get());
    std::ranges::copy(wait_list, waits.begin());
    return waits;
  }

  std::span<HandleUse> handles() { return {handle_uses.data(), handle_count}; }
  bool enqueues() const { return is_command(kind); }
  /// The call was a wait or a poll, and has shown that commands are complete.
  bool confirms_completion() const { return code == CL_SUCCESS && (blocking || polled_status == CL_COMPLETE); }

  template <class T>
  T* get() {
    return std::get_if<T>(&details);
  }

  /// The first live object of this type among the arguments.
  template <class T>
  std::shared_ptr<T> object() const {
    for (const HandleUse& use : handle_uses) {
      if (use.state == HandleUse::State::live && use.type == T::object_type)
        return std::static_pointer_cast<T>(use.object);
    }
    return nullptr;
  }

  std::shared_ptr<Context> context() const {
    if (std::shared_ptr<Context> own = object<Context>()) return own;
    return handle_uses[0].state == HandleUse::State::live ? handle_uses[0].object->context : nullptr;
  }
};

}  // namespace cldiag::layer
