#pragma once

#include <span>
#include "cldiag/protocol/channel.hpp"

namespace cldiag::layer::platform {

/// What a thread is doing.
struct ThreadState {
  protocol::Function function = protocol::Function::none;
  bool in_own_work = false;
  bool has_called = false;
  bool in_callback = false;  ///< The driver has called the program on this thread, and waits for it to return.
};

ThreadState& this_thread();

/// Fatal signals are recorded in this slot, or nowhere, and then take their usual course.
void record_crashes_in(protocol::Slot* slot);
/// Installs the handlers in front of those that the program and the driver have by now. Later calls do nothing.
void catch_crashes();

/// A signal handler may call it.
void record_frames(protocol::StackRecord& record, std::span<const void* const> frames);

/// Records the stack of a thread that is running, or else that of the thread `otherwise`, if that is not 0.
void sample_running_thread(protocol::StackRecord& record, std::int64_t otherwise);

}  // namespace cldiag::layer::platform
