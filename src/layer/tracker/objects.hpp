// What the layer knows of the program's OpenCL objects.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "cldiag/base/region.hpp"
#include "cldiag/evidence/capture.hpp"
#include "cldiag/evidence/device.hpp"
#include "cldiag/evidence/launch.hpp"
#include "cldiag/protocol/functions.hpp"
#include "layer/platform/dispatch_table.hpp"
#include "layer/platform/stack.hpp"
#include "layer/tracker/order.hpp"

namespace cldiag::layer {

using protocol::CallKind;
using protocol::Function;
using protocol::ObjectType;

/// The next layer, or the loader.
using Driver = cl_icd_dispatch;

struct DeviceInfo {
  bool is_pocl() const { return platform == "Portable Computing Language"; }
  bool has_extension(std::string_view wanted) const { return contains(extensions, wanted); }

  cl_device_id handle = nullptr;
  cl_platform_id platform_handle = nullptr;
  std::uint32_t number = 0;
  std::string platform;
  std::string name;
  std::string driver;
  std::string extensions;
  std::uint32_t vendor = 0;  ///< Its PCI id.
  bool cpu = false;
  bool images = false;
  bool shares_all_memory = false;  ///< A kernel may use any pointer of the host.
  std::uint32_t address_bits = 64;
  std::size_t largest_group = 0;
  std::size_t alignment = 0;  ///< In bytes, of a buffer that a sub-buffer or an image may be made from.
  cl_ulong local_bytes = 0;
  cl_ulong largest_buffer = 0;
  cl_ulong memory_bytes = 0;
};

struct Context;

struct Object {
  explicit Object(ObjectType its_type) : type(its_type) {}
  virtual ~Object() = default;

  ObjectType type;
  void* handle = nullptr;
  std::uint64_t id = 0;  ///< Unlike a handle, it is never used twice.
  std::shared_ptr<Context> context;
  int references = 1;       ///< The program's own. At 0 the object is remembered for a while, to recognise the handle.
  bool may_return = false;  ///< The driver may hand it to the program again after its last release.
  bool was_released = false;
  bool was_launched = false;  ///< checks/abandoned_objects.cpp keeps these two here, since it asks at every launch.
  bool is_abandoned = false;
  platform::CallSite created_at;
  platform::CallSite released_at;
};

template <ObjectType its_type, class ItsHandle>
struct ObjectOf : Object {
  static constexpr ObjectType object_type = its_type;
  ObjectOf() : Object(its_type) {}
  ItsHandle get() const { return static_cast<ItsHandle>(handle); }
};

struct Queue;

struct Context : ObjectOf<ObjectType::context, cl_context> {
  std::vector<std::shared_ptr<const DeviceInfo>> devices;
  std::map<std::uint64_t, std::weak_ptr<Queue>> queues;  ///< The live ones, by their ids.
  std::uint64_t live_bytes = 0;                          ///< Of the program's buffers, images and shared blocks.
  std::atomic<std::uint64_t> own_bytes = 0;              ///< Of the buffers that the kernel checks need.
  std::atomic<bool> has_given_way = false;  ///< One of those has been released, and a launch may still be using it.

  std::uint64_t memory_bytes() const {
    std::uint64_t sum = 0;
    for (const std::shared_ptr<const DeviceInfo>& device : devices) sum += device->memory_bytes;
    return sum;
  }
};

struct Event;
using Events = std::vector<std::shared_ptr<Event>>;

struct Queue : ObjectOf<ObjectType::queue, cl_command_queue> {
  std::shared_ptr<const DeviceInfo> device;
  bool in_order = true;
  bool is_profiled = false;
  /// Set if only the layer has asked for that. It is the list of properties that the program gave, if any.
  std::optional<std::vector<cl_queue_properties>> own_properties;
  std::uint64_t submitted = 0;  ///< These two count its commands.
  std::uint64_t flushed = 0;
  std::uint64_t last_launch = 0;
  std::uint64_t completed_launch = 0;  ///< A wait has confirmed its launches up to this one.
  Events user_events;                  ///< Unset ones that its commands wait for.
  std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();
};

struct Event : ObjectOf<ObjectType::event, cl_event> {
  std::shared_ptr<Queue> queue;  ///< None for a user event.
  std::uint64_t command = 0;     ///< Counts the commands of the whole process.
  std::uint64_t position = 0;    ///< Counts those of its queue.
  std::uint64_t last_launch = 0;
  bool unset = false;
  Events user_events;
  Command order;
};

struct Mapping {
  const void* pointer = nullptr;
  Region bytes;  ///< In the whole buffer; in an image it counts pixels.
  bool writes = false;
  Function function = Function::none;
  Command command;
  platform::CallSite site;
};

class Guard;

/// Any memory object; or a block of shared virtual memory, whose address stands for its handle.
struct Buffer : ObjectOf<ObjectType::buffer, cl_mem> {
  enum class Kind : std::uint8_t { buffer, sub_buffer, image, other, shared_block };

  Kind kind = Kind::other;
  std::size_t size = 0;
  cl_mem_flags flags = 0;          ///< As the program gave them, with those that a sub-buffer inherits.
  std::shared_ptr<Buffer> parent;  ///< Of a sub-buffer, or of an image over a buffer.
  std::size_t origin = 0;          ///< In the root.
  std::uintptr_t address = 0;      ///< Where a CPU device keeps it, if that is known.

  bool host_access = false;      ///< The host may use a shared block with no map.
  std::size_t zone_bytes = 0;    ///< Behind a block of shared memory.
  bool has_destructor = false;   ///< The program has given it a destructor callback.
  cl_mem_flags given_flags = 0;  ///< Without those that it inherits.

  std::shared_ptr<Guard> guard;  ///< checks/guards keeps it here, since it asks at every launch.

  // Of an image.
  std::array<std::size_t, 3> shape{};  ///< As an origin counts: the layers of an array come after its last dimension.
  bool is_1d_array = false;
  std::size_t pixel_bytes = 0;
  cl_image_format format{};

  std::vector<std::shared_ptr<const Mapping>> mappings;  ///< With those of its sub-buffers.

  /// A part of another object takes no memory of its own.
  std::uint64_t own_size() const { return parent ? 0 : size; }
  const Buffer& root() const { return parent ? parent->root() : *this; }
  /// Unlike the root, an image over a buffer is a whole of its own.
  Buffer& whole() { return kind == Kind::sub_buffer ? *parent : *this; }
};

struct Program : ObjectOf<ObjectType::program, cl_program> {
  /// After the program's last release only its kernels keep the source alive.
  std::weak_ptr<const ProgramSource> source;
  std::shared_ptr<const ProgramSource> own_source;
  std::string next_module;  ///< Its SPIR-V with the specialisation constants that have been set, if any have.
};

/// A launch with its places in the program. Launches that differ only in their numbers share one.
struct IssuedLaunch {
  Launch launch;  ///< Without its program, which it must not keep alive.
  std::weak_ptr<const ProgramSource> program;
  platform::CallSite site;
  std::vector<platform::CallSite> created_at;  ///< For each argument.
  std::uint64_t version = 0;                   ///< Of the kernel.
};

using SetPointer = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, const void*);
using SetInfo = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, std::size_t, const void*);

/// What clSetKernelExecInfo, or an extension's form of it, has been given.
struct ExecInfo {
  std::string value;
  SetInfo set = nullptr;
};

struct Kernel : ObjectOf<ObjectType::kernel, cl_kernel> {
  enum class Parameter : std::uint8_t { unknown, memory_object, other };

  std::string name;
  std::shared_ptr<const ProgramSource> source;
  std::vector<Parameter> parameters;
  std::vector<bool> read_only;  ///< The parameters that are known to be declared so.
  std::vector<Argument> arguments;
  std::vector<std::shared_ptr<Buffer>> buffers;  ///< For each argument.
  std::map<cl_kernel_exec_info, ExecInfo> exec_info;
  std::uint64_t version = 1;                  ///< Changes with any argument.
  std::uint64_t shape = 1;                    ///< Changes with an argument's kind or size.
  std::map<int, SetPointer> pointer_setters;  ///< For the arguments that an extension function has set.
  std::shared_ptr<const IssuedLaunch> last_issued;
  bool is_announced = false;        ///< checks/program_sources.cpp keeps it here, since it asks at every launch.
  std::shared_ptr<Launch> spare;    ///< The record of an earlier launch, whose memory the next one takes over.
  std::uint64_t spare_version = 0;  ///< Of its arguments.
};

struct Sampler : ObjectOf<ObjectType::sampler, cl_sampler> {
  std::uint64_t mode = 0;  ///< One of the CLD_SAMPLER values.
  CapturedSampler settings;
};

template <class Handle>
struct Tracked;
// clang-format off
template <> struct Tracked<cl_context> { using As = Context; };
template <> struct Tracked<cl_command_queue> { using As = Queue; };
template <> struct Tracked<cl_mem> { using As = Buffer; };
template <> struct Tracked<cl_program> { using As = Program; };
template <> struct Tracked<cl_kernel> { using As = Kernel; };
template <> struct Tracked<cl_event> { using As = Event; };
template <> struct Tracked<cl_sampler> { using As = Sampler; };

template <class T>
concept Handle = requires { typename Tracked<T>::As; };
// clang-format on

constexpr cl_mem_flags access_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access_flags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

}  // namespace cldiag::layer
