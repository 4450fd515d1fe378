// What the layer knows of the program's OpenCL objects. All of it is under State::mutex.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "cldiag/layer/channel.hpp"
#include "cldiag/layer/message.hpp"
#include "site.hpp"

namespace cldiag::layer {

enum class Type { context, queue, buffer, program, kernel, event, sampler };
constexpr auto names(Type /*tag*/) {
  return name_list("context", "queue", "buffer", "program", "kernel", "event", "sampler");
}

struct DeviceInfo {
  cl_device_id handle = nullptr;
  cl_platform_id platform = nullptr;
  std::string platform_name;
  std::string name;
  std::string driver;
  bool cpu = false;
  std::size_t largest_group = 0;
  std::size_t alignment = 0;
  cl_ulong local_bytes = 0;
  cl_ulong largest_buffer = 0;
  cl_ulong memory_bytes = 0;
};

struct Context;
struct Guard;
struct Shadow;
struct CheckedKernel;

struct Object {
  virtual ~Object() = default;
  Type type = Type::sampler;
  std::shared_ptr<Context> context;
  int references = 1;       ///< The program's own. At 0 the entry stays for a while, to recognise the handle.
  bool may_return = false;  ///< The driver may hand it to the program again after its last release.
  bool grew = false;        ///< It was made between launches.
  Site site;                ///< Of its creation, and then of its last release.
};

struct Context : Object {
  std::vector<const DeviceInfo*> devices;
  double buffer_bytes = 0;
  /// The layer's own queues, so that its reads never wait behind the program's commands.
  std::map<cl_device_id, cl_command_queue> own_queues;
  cl_context handle = nullptr;
  int users = 0;  ///< Guards and shadows that need those queues.
};

struct Event;

struct Queue : Object {
  const DeviceInfo* device = nullptr;
  std::uint32_t index = 0;
  bool in_order = true;
  std::uint64_t submitted = 0;
  std::uint64_t flushed = 0;
  std::uint64_t last_launch = 0;
  std::uint64_t confirmed = 0;
  std::vector<std::shared_ptr<Event>> user_events;  ///< Unset ones that its commands wait for.
  /// The latest event of another queue that it waits for and that was not flushed then. The layer retains it.
  cl_event foreign_handle = nullptr;
  std::shared_ptr<Event> foreign;
};

struct Event : Object {
  std::shared_ptr<Queue> queue;  ///< None for a user event.
  std::uint64_t submission = 0;
  std::uint64_t last_launch = 0;
  bool unset = false;
  std::string made_at;  ///< For a user event that was released unset.
  std::vector<std::shared_ptr<Event>> user_events;
};

struct Buffer : Object {
  std::size_t size = 0;
  std::size_t origin = 0;
  cl_mem_flags flags = 0;
  cl_mem parent = nullptr;    ///< As the program sees it.
  cl_mem stand_in = nullptr;  ///< Holds its content, once an image lies over it (images.cpp).
  bool counts_as_memory = false;
  std::shared_ptr<Guard> guard;  ///< Its own, or its parent's.
};

struct Program : Object {
  std::vector<channel::SourceUnit> units;  ///< None if it did not come from source.
  bool linked = false;
  std::string link_options;
  std::string origin;  ///< Why there are no units.
  std::optional<CallError> failed_build;
  std::mutex shadow_mutex;
  std::map<cl_device_id, std::shared_ptr<Shadow>> shadows;
};

struct Kernel : Object {
  struct Argument {
    std::string name;
    Answer is_buffer = Answer::unknown;
    ArgumentKind kind = ArgumentKind::unset;
    std::size_t size = 0;
    std::string value;  ///< Kept for --bounds only.
    std::shared_ptr<Buffer> buffer;
    std::optional<CallError> refused;
    std::thread::id setter;  ///< Until that thread launches the kernel.
    std::thread::id overwritten;
  };

  std::string name;
  std::shared_ptr<Program> program;
  std::vector<Argument> arguments;
  std::thread::id creator;
  std::uint64_t version = 1;  ///< Changes with any argument.
  std::uint64_t shape = 1;    ///< Changes with an argument's kind or size.
  std::uint64_t shape_measured = 0;
  cl_ulong local_bytes = 0;
  std::size_t largest_accepted = 0;  ///< Of the groups that it has been launched in.
  bool has_exec_info = false;
  std::recursive_mutex checked_mutex;
  std::map<cl_device_id, std::shared_ptr<CheckedKernel>> checked;
};

template <class Handle>
struct Tracked;
// clang-format off
template <> struct Tracked<cl_context> { using As = Context; static constexpr Type type = Type::context; };
template <> struct Tracked<cl_command_queue> { using As = Queue; static constexpr Type type = Type::queue; };
template <> struct Tracked<cl_mem> { using As = Buffer; static constexpr Type type = Type::buffer; };
template <> struct Tracked<cl_program> { using As = Program; static constexpr Type type = Type::program; };
template <> struct Tracked<cl_kernel> { using As = Kernel; static constexpr Type type = Type::kernel; };
template <> struct Tracked<cl_event> { using As = Event; static constexpr Type type = Type::event; };
template <> struct Tracked<cl_sampler> { using As = Object; static constexpr Type type = Type::sampler; };
// clang-format on

template <class T>
concept Handle = requires {
  Tracked<T>::type;
};

}  // namespace cldiag::layer
