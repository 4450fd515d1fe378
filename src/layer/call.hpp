#pragma once

#include <span>

#include "state.hpp"

namespace cldiag::layer {

enum class Kind { query, create, build, retain, release, other, flush, wait, launch, transfer, enqueue };

/// One OpenCL call on its way through the layer. Its arguments are picked out by their types.
struct Call {
  Call(const char* function, Kind its_kind) : name(function), kind(its_kind) {}

  template <class T>
  void see(T value) {
    if constexpr (Handle<T>) {
      if (handle_count < handles.size()) handles[handle_count++] = {value, Tracked<T>::type};
    } else if constexpr (std::is_same_v<T, cl_uint>) {
      // In a transfer the first such argument is the blocking flag; the one before a list is its length.
      if (!last_number) blocking = kind == Kind::transfer && value != CL_FALSE;
      last_number = value;
    } else if constexpr (std::is_same_v<T, const cl_event*>) {
      waits = {value, value != nullptr ? last_number.value_or(0) : 0};
    } else if constexpr (std::is_same_v<T, cl_event*>) {
      event = value;
    }
  }

  /// Checks the handles before the driver can crash on them, and records the call.
  void begin();
  /// `made` is the type of what a failed call should have made.
  void end(cl_int code, std::optional<Type> made);

  /// The first object of this type among the arguments.
  template <class T>
  std::shared_ptr<T> object(Type type) const {
    for (const Seen& seen : handles) {
      if (seen.object && seen.type == type) return std::static_pointer_cast<T>(seen.object);
    }
    return nullptr;
  }
  std::shared_ptr<Context> context() const;
  /// Where the program made this call, in words.
  const std::string& where();

  struct Seen {
    const void* handle = nullptr;
    Type type = Type::sampler;
    std::shared_ptr<Object> object;
  };

  const char* name;
  Kind kind;
  std::array<Seen, 3> handles;
  std::size_t handle_count = 0;
  std::span<const cl_event> waits;
  cl_event* event = nullptr;
  std::optional<cl_uint> last_number;
  bool blocking = false;

  std::shared_ptr<Queue> queue;
  std::vector<std::shared_ptr<Event>> awaited;
  std::uint64_t launch_before = 0;  ///< The queue's last launch when the call began.
  bool tracked = false;             ///< The object that it made is in the table already.
  bool launched = false;            ///< The launch has its number.
  bool misused = false;             ///< A fact accounts for whatever the driver answers.
  std::string fact_id;              ///< Of that fact, if it may be retracted.
  std::string why;                  ///< What was wrong with it, if the driver refuses it.
  double began = 0;
  Site site;

 private:
  Record::Call* recorded_ = nullptr;
  std::string where_;
};

/// How many calls this thread is inside, and whether it ever made one. For the crash handler.
extern thread_local int calls_in_progress;
extern thread_local bool thread_has_called;

}  // namespace cldiag::layer
