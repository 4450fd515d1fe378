// What the layer tells cldiag. Events hold fields only; src/watch/describe makes the sentences.
#pragma once

#include <optional>
#include <set>
#include <variant>

#include "cldiag/base/intervals.hpp"
#include "cldiag/base/region.hpp"
#include "cldiag/evidence/launch.hpp"
#include "cldiag/protocol/functions.hpp"
#include "cldiag/protocol/kernel_checks.hpp"
#include "cldiag/protocol/refusal.hpp"
#include "cldiag/protocol/stack.hpp"

namespace cldiag::protocol {

/// An earlier call that failed. Its stack is the event's `failed_call` location.
struct FailedCall {
  Function function = Function::none;
  int code = 0;
  BrokenRule refusal;

  void serialize(auto& archive) { archive(function, code, refusal); }
};

/// One call, or several good calls of one function in a row.
struct LoggedCall {
  Function function = Function::none;
  bool returned = false;
  int code = 0;
  std::uint64_t repeats = 1;

  void serialize(auto& archive) { archive(function, returned, code, repeats); }
};

struct DeviceUsed {
  std::uint32_t number = 0;
  std::string platform;
  std::string name;
  std::string driver;
  bool cpu = false;

  void serialize(auto& archive) { archive(number, platform, name, driver, cpu); }
};

/// The driver called the context's callback.
struct DriverMessage {
  std::string text;

  void serialize(auto& archive) { archive(text); }
};

struct CallFailed {
  int code = 0;
  bool survivable = false;  ///< A refusal that a correct program may meet.
  BrokenRule refusal;
  std::string rejected_kernel;  ///< Set where a LaunchRejected accounts for the error.

  void serialize(auto& archive) { archive(code, survivable, refusal, rejected_kernel); }
};

/// The state of the process at the first error that is more than a refusal.
struct FirstFailure {
  double time = 0;
  double seconds_waited = 0;
  std::uint64_t submissions = 0;
  std::vector<LoggedCall> last_calls;

  void serialize(auto& archive) { archive(time, seconds_waited, submissions, last_calls); }
};

struct InvalidQueue {
  std::uint64_t handle = 0;
  std::optional<FailedCall> creation;

  void serialize(auto& archive) { archive(handle, creation); }
};

struct ErrorIgnored {
  enum class Use : std::uint8_t { null_handle, unbuilt_program, argument_not_set, earlier_argument, null_argument };

  FailedCall failed;
  Use use = Use::null_handle;
  ObjectType type = ObjectType::buffer;
  std::optional<KernelArgument> argument;
  bool has_rival = false;  ///< Another call had failed too, and the NULL may be its result.

  void serialize(auto& archive) { archive(failed, use, type, argument, has_rival); }
};

struct ReleasedObjectUsed {
  ObjectType type = ObjectType::buffer;
  std::optional<KernelArgument> argument;

  void serialize(auto& archive) { archive(type, argument); }
};

struct ContextsMixed {
  std::array<ObjectType, 2> types{};
  std::array<std::string, 2> platforms;
  std::optional<KernelArgument> argument;

  void serialize(auto& archive) { archive(types, platforms, argument); }
};

struct UsedAfterFork {
  bool parent_had_context = false;

  void serialize(auto& archive) { archive(parent_had_context); }
};

struct KernelShared {
  KernelArgument argument;
  bool calls_overlapped = false;

  void serialize(auto& archive) { archive(argument, calls_overlapped); }
};

/// A launch that the driver refused, or that is beyond a limit and is about to be issued.
struct LaunchRejected {
  enum class Reason : std::uint8_t {
    group_above_device_limit,
    group_above_kernel_limit,
    group_does_not_divide,
    group_not_accepted,
    local_memory_above_limit,
    other,
  };

  Reason reason = Reason::other;
  Launch launch;
  int code = 0;  ///< 0 before the driver has answered.
  std::uint64_t needed = 0;
  std::uint64_t limit = 0;
  BrokenRule refusal;
  std::string substitute;      ///< From a later LaunchAccepted. Messages leave it out.
  bool output_unused = false;  ///< From the latest RefusedOutput. Messages leave it out.

  void serialize(auto& archive) { archive(reason, launch, code, needed, limit, refusal); }
};

/// A kernel with a LaunchRejected has run after all: in that very launch, or in a later one.
struct LaunchAccepted {
  std::string kernel;
  std::string substitute;  ///< If it is given, only this other kernel has run: next, and on the same buffers.

  void serialize(auto& archive) { archive(kernel, substitute); }
};

/// Whether the program has so far used what the refused launches of a kernel should have written.
struct RefusedOutput {
  std::string kernel;
  bool used = false;

  void serialize(auto& archive) { archive(kernel, used); }
};

/// It counts only if at least `count` of them are still alive when the process ends.
struct ObjectsPiledUp {
  ObjectType type = ObjectType::event;
  std::uint64_t count = 0;
  std::string kernel;
  bool after_memory_shortage = false;  ///< Too few to be a leak, unless the program fails.

  void serialize(auto& archive) { archive(type, count, kernel, after_memory_shortage); }
};

/// It counts only if the slot's count with this index is still that of a leak when the process ends.
struct ObjectsAbandoned {
  ObjectType type = ObjectType::context;
  std::uint64_t index = 0;

  void serialize(auto& archive) { archive(type, index); }
};

/// A later event for the same kernel is about a longer launch.
struct LaunchTooLong {
  Launch launch;
  double seconds = 0;
  double limit = 0;

  void serialize(auto& archive) { archive(launch, seconds, limit); }
};

struct MemoryOversubscribed {
  std::uint64_t live_bytes = 0;
  std::uint64_t device_bytes = 0;
  std::uint64_t buffer_bytes = 0;  ///< Of the buffer that tipped the balance.
  std::uint64_t largest_buffer = 0;

  void serialize(auto& archive) { archive(live_bytes, device_bytes, buffer_bytes, largest_buffer); }
};

struct QueueBacklog {
  std::uint64_t commands = 0;
  std::string kernel;

  void serialize(auto& archive) { archive(commands, kernel); }
};

struct WaitStalled {
  enum class Blocker : std::uint8_t { unknown, user_event, unflushed_queue };

  Blocker blocker = Blocker::unknown;
  bool may_be_lifted = false;   ///< A callback, another thread or the loop that polls could still end the wait.
  bool runs_host_code = false;  ///< The program has given the driver a native kernel or an event's callback.
  bool out_of_order = false;    ///< The queue that is waited for.

  void serialize(auto& archive) { archive(blocker, may_be_lifted, runs_host_code, out_of_order); }
};

struct GuardDamaged {
  std::vector<KernelArgument> users;  ///< Since the zones were last read.
  std::uint64_t first_launch = 0;
  std::uint64_t last_launch = 0;
  std::uint64_t buffer_bytes = 0;
  std::uint64_t zone_bytes = 0;
  std::int64_t first_offset = 0;  ///< Of the changed bytes, from the buffer's start.
  std::int64_t last_offset = 0;
  bool other_writers = false;    ///< Commands that cldiag does not see may have used the buffer too.
  bool some_unchecked = false;   ///< One of the launches had accesses that --bounds did not check.
  bool other_launches = false;   ///< Some that did not have the buffer ran in the same time.
  std::optional<Launch> launch;  ///< The last of them.
  bool on_cpu = false;
  std::string fault;               ///< The same for one argument of one kernel. A repeat carries nothing else.
  std::uint64_t more_buffers = 0;  ///< Counts the repeats. Messages leave it out.

  void serialize(auto& archive) {
    archive(users, first_launch, last_launch, buffer_bytes, zone_bytes, first_offset, last_offset, other_writers,
            launch, on_cpu, fault, some_unchecked, other_launches);
  }
};

/// A guard zone changed while its buffer was mapped, and no launch had the buffer.
struct MappingOverrun {
  std::uint64_t buffer_bytes = 0;
  std::uint64_t bytes = 0;
  std::int64_t offset = 0;

  void serialize(auto& archive) { archive(buffer_bytes, bytes, offset); }
};

/// A command that wrote to a buffer.
struct EarlierWrite {
  Function function = Function::none;
  std::string kernel;  ///< Of a launch, whose bytes are not known.
  Interval bytes;
  bool copies_undefined = false;

  bool operator==(const EarlierWrite&) const = default;
  void serialize(auto& archive) { archive(function, kernel, bytes, copies_undefined); }
};

/// One entry of a checked kernel's record. A later event with the same `id` replaces it.
struct KernelFault {
  std::uint64_t id = 0;
  std::string kernel;
  Site site;
  std::vector<Site> callers;  ///< The innermost call comes first.
  std::optional<MemoryObject> object;
  std::string hit;  ///< The bytes of a cld_hit.
  std::optional<Site> other_site;
  std::optional<Launch> launch;
  // For undefined bytes in a buffer. Offsets count from the start of the whole buffer.
  std::uint64_t allocation_bytes = 0;
  std::vector<EarlierWrite> writes;
  std::vector<Interval> defined;
  bool is_remark = false;  ///< It is to leave the status alone.
  std::string written_at;  ///< The file and the line, if the kernel is a lambda.

  void serialize(auto& archive) {
    archive(id, kernel, site, callers, object, hit, other_site, launch, allocation_bytes, writes, defined, is_remark,
            written_at);
  }
};

/// A kernel was launched while kernel checks were on.
struct KernelLaunched {
  std::string kernel;
  std::optional<SkipReason> skip_reason;
  std::set<SkippedCheck> skipped_checks;
  std::uint64_t program = 0;  ///< A hash of its source and options, which is the same in every process; or 0.

  void serialize(auto& archive) { archive(kernel, skip_reason, skipped_checks, program); }
};

/// Host memory that a command or a buffer needs. Its `other_call` is the call that handed it to OpenCL.
struct HostMemoryInvalid {
  enum class Problem : std::uint8_t { too_small, freed, freed_before_use, frame_gone };
  enum class Storage : std::uint8_t { heap, small_block, stack, variable, unmapped, shared_block };
  Problem problem = Problem::too_small;
  Storage storage = Storage::heap;
  Function user = Function::none;  ///< The call that was given the pointer.
  std::uint64_t needed = 0;
  std::uint64_t available = 0;  ///< From the pointer on. Of a variable, only its file knows that.
  std::uint64_t offset = 0;     ///< Of the pointer in its block.
  std::optional<Frame> variable;
  void serialize(auto& archive) { archive(problem, storage, user, needed, available, offset, variable); }
};

/// What one command does with one memory object. Offsets count in the whole buffer; in an image they count pixels.
struct CommandUse {
  Function function = Function::none;
  std::optional<Launch> launch;
  int argument = 0;  ///< Of a launch, whose `bytes` are all that the argument holds.
  Region bytes;
  bool writes = false;
  std::uint64_t queue = 0;
  bool has_event = false;
  void serialize(auto& archive) { archive(function, launch, argument, bytes, writes, queue, has_event); }
};

/// It is a fault only if the two really touch the same bytes, which cldiag works out from a launch's source.
struct CommandsConflict {
  enum class Kind : std::uint8_t { unordered, mapped };
  Kind kind = Kind::unordered;
  CommandUse earlier;  ///< Its place is the event's `other_call`.
  CommandUse later;
  bool is_image = false;
  void serialize(auto& archive) { archive(kind, earlier, later, is_image); }
};

struct SharedBlockMisused {
  enum class Problem : std::uint8_t { used_after_free, freed_twice, freed_while_in_use };
  Problem problem = Problem::used_after_free;
  std::uint64_t bytes = 0;
  Function user = Function::none;
  std::optional<KernelArgument> argument;
  bool may_be_host_memory = false;  ///< The address could have been given out again by another allocator.
  void serialize(auto& archive) { archive(problem, bytes, user, argument, may_be_host_memory); }
};

/// Without kernel checks, a kernel from source has been launched for the first time. The launch has no arguments.
struct FirstLaunch {
  Launch launch;
  void serialize(auto& archive) { archive(launch); }
};

/// Something that the layer could not check.
struct CoverageGap {
  enum class Kind : std::uint8_t {
    host_pointer_buffers,
    vendor_flags,
    several_devices,
    near_size_limit,
    guards_ineffective,
    guards_lacked_memory,
    no_zone_before,
    small_zones,
    enlarged_buffers,
    made_in_callback,
    other_memory_objects,
    sub_buffers,
    released_before_wait,
    shared_virtual_memory,
    extension_functions,
    extension_launches,
    unknown_extension,
    early_calls,
    cannot_wait,
    record_full,
    other_allocator,
    many_unordered_commands,
    arithmetic,
    fused_arithmetic,
    internal_error,
    // Unlike the others, these leave nothing unchecked.
    relaxed_math,
    other_rounding,
  };

  Kind kind = Kind::internal_error;

  void serialize(auto& archive) { archive(kind); }
};

struct ProcessStarted {
  Lines command;
  std::optional<int> rank;

  void serialize(auto& archive) { archive(command, rank); }
};

/// A test runner has gone on to another test.
struct TestBegan {
  std::string name;
  std::uint64_t first_launch = 0;

  void serialize(auto& archive) { archive(name, first_launch); }
};

/// The first call of its kind that may set off a known defect.
struct TriggerUsed {
  std::string trigger;

  void serialize(auto& archive) { archive(trigger); }
};

using EventBody =
    std::variant<DeviceUsed, DriverMessage, CallFailed, FirstFailure, InvalidQueue, ErrorIgnored, ReleasedObjectUsed,
                 ContextsMixed, UsedAfterFork, KernelShared, LaunchRejected, LaunchAccepted, ObjectsPiledUp,
                 MemoryOversubscribed, QueueBacklog, WaitStalled, GuardDamaged, MappingOverrun, KernelFault,
                 KernelLaunched, HostMemoryInvalid, CommandsConflict, SharedBlockMisused, FirstLaunch, CoverageGap,
                 ProcessStarted, TestBegan, RefusedOutput, TriggerUsed, ObjectsAbandoned, LaunchTooLong>;

struct Event {
  EventBody body;
  Function function = Function::none;  ///< The call during which it was noticed.
  std::vector<Location> locations;

  void serialize(auto& archive) { archive(body, function, locations); }
};

}  // namespace cldiag::protocol
