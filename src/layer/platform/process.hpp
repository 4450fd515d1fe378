// What the layer needs from the operating system, apart from stacks and crashes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "cldiag/protocol/channel.hpp"

namespace cldiag::layer::platform {

/// Null outside `cldiag watch`.
protocol::Channel* open_channel();

std::int64_t process_id();
std::string process_name();
Lines command_line();
/// Empty if it is not set.
std::string_view variable(const char* name);
/// Each as NAME=VALUE.
Lines environment();
bool process_exists(std::int64_t id);
std::string working_folder();

std::int64_t thread_id();
bool thread_exists(std::int64_t id);
/// False only if the program is known to have just one thread. Those that were started in OpenCL calls do not count.
bool may_have_several_threads();
/// Of a thread whose starter does not choose a size.
std::uint64_t thread_stack_bytes();
/// The thread is detached, and none of the program's signals go to it. False if it cannot be started.
bool start_thread(std::function<void()> work);

/// Whether the program may have called OpenCL before the layer was there.
bool may_have_missed_calls();
/// Windows ends all other threads, with the locks that they hold, before it runs the libraries' destructors.
bool is_shutting_down();

/// Lets any debugger of this user attach, where the system would allow only the process's parents.
void admit_debugger();
void stop_in_debugger();

struct ForkHandlers {
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
};
void handle_forks(const ForkHandlers& handlers);

}  // namespace cldiag::layer::platform
