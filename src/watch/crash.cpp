#include "watch/crash.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/library.hpp"
#include "cldiag/os/user_program.hpp"
#include "cldiag/protocol/kernel_checks.hpp"
#include "explain/frame_roles.hpp"
#include "watch/compiling.hpp"
#include "watch/describe/stacks.hpp"

namespace cldiag {
namespace {

using protocol::CrashRecord;

/// A CPU driver's kernels are code from no file, or from a library that PoCL names after the kernel.
bool is_kernel_code(const protocol::Frame& frame, const std::vector<PendingLaunch>& pending) {
  const std::string library = os::file_name(frame.module);
  const auto named = [&](const PendingLaunch& one) {
    const std::string name = one.launch.kernel + os::library_suffix();
    return library == name || library.ends_with("_kernel_" + name);
  };
  return library.empty() || contains(frame.module, "/kcache/") || std::any_of(pending.begin(), pending.end(), named);
}

bool is_executable(const std::string& module) {
  return !module.empty() && !contains(lower(os::file_name(module)), os::library_suffix()) &&
         !os::is_attached_library(module);
}

bool has_used_up_stack(const CrashRecord& record) {
  constexpr std::uint64_t margin = 4096;
  return record.stack_high > record.stack_low && record.stack_pointer < record.stack_low + margin;
}

Code whose_code(const CrashRecord& record, const protocol::Stack& stack, const std::vector<PendingLaunch>& pending,
                bool cpu_device) {
  if (record.in_own_work != 0) return Code::cldiag;
  // A kernel may have called the C library, for memcpy or printf.
  const auto caller = std::find_if(stack.begin(), stack.end(), [](const protocol::Frame& frame) {
    return !os::is_c_library(frame.module) && !is_null_code(frame);
  });
  // The layer does not see a call of an extension's function.
  if (record.programs_thread != 0 && record.function == 0)
    return caller != stack.end() && is_driver_library(os::file_name(caller->module)) ? Code::unknown : Code::host;
  // A CPU driver compiles a kernel again at its first launch, and a checked one is cldiag's work.
  if (record.function == 0 && is_in_compiler(stack))
    return std::any_of(pending.begin(), pending.end(), [](const PendingLaunch& one) { return one.checked; })
               ? Code::cldiag
               : Code::driver;
  if (cpu_device && !pending.empty() && caller != stack.end() && is_kernel_code(*caller, pending)) {
    // The original needs less stack than its checked form.
    const bool is_checked_form = os::file_name(caller->module).starts_with(protocol::checked_kernel_prefix);
    return is_checked_form && has_used_up_stack(record) ? Code::cldiag : Code::kernel;
  }
  if (record.programs_thread != 0) return Code::driver;
  // Another thread runs the executable's own code in a callback, or if the program started it.
  return caller != stack.end() && is_executable(caller->module) ? Code::host : Code::unknown;
}

void add_stack_overflow(const CrashRecord& record, const Place& suspect, Evidence& evidence) {
  if (!has_used_up_stack(record)) return;
  evidence.facts.push_back(
      {FactKind::private_too_large,
       {text("{} needed at least {} of stack for its private memory, and the driver's thread has {}.",
             suspect.kernel.empty() ? "A kernel" : text("Kernel '{}'", suspect.kernel),
             bytes_text(static_cast<double>(record.stack_high - record.stack_pointer)),
             bytes_text(static_cast<double>(record.stack_high - record.stack_low))),
        "A CPU driver keeps the private variables of a whole work-group on that one stack."},
       suspect});
}

/// A stray access crashes only where mapped memory ends, which can be far from its buffer.
void add_nearest_buffer(std::uint64_t address, const std::vector<PendingLaunch>& pending, Evidence& evidence) {
  std::optional<Fact> nearest;
  std::uint64_t least = 0;
  for (const PendingLaunch& one : pending) {
    const Launch& launch = one.launch;
    const std::uint64_t reach = (std::uint64_t{1} << 20) + 16 * launch.work_items();
    for (const Argument& argument : launch.arguments) {
      // Shared virtual memory that was freed gives the same crash.
      if (argument.kind == ArgumentKind::shared_pointer) return;
      const std::uint64_t distance = address - argument.address - argument.bytes;
      if (argument.address == 0 || distance > reach || (nearest && distance >= least)) continue;
      least = distance;
      nearest = Fact{FactKind::fault_near_buffer,
                     {text("The faulting address lies {} past the end of the nearest buffer, {} of kernel '{}'.",
                           bytes_text(static_cast<double>(distance)), argument_text(argument.index, argument.name),
                           launch.kernel)},
                     {.kernel = launch.kernel, .launch = evidence.suspect.launch}};
    }
  }
  if (nearest) evidence.facts.push_back(*nearest);
}

bool lies_in_argument(std::uint64_t address, const std::vector<PendingLaunch>& pending) {
  const auto holds = [&](const Argument& argument) {
    return argument.address != 0 && address - argument.address < argument.bytes;
  };
  return std::ranges::any_of(
      pending, [&](const PendingLaunch& one) { return std::ranges::any_of(one.launch.arguments, holds); });
}

/// Memory can be there and still be closed to the access, which no check before the call sees.
void add_host_memory(std::uint64_t address, const protocol::RecentTransfers& transfers, Evidence& evidence) {
  for (std::uint32_t age = 1; age <= transfers.entries.size(); ++age) {
    const protocol::RecentTransfers::Entry& one = transfers.entries[(transfers.count - age) % transfers.entries.size()];
    if (address - one.address >= one.bytes) continue;
    evidence.facts.push_back({FactKind::bad_host_pointer,
                              {text("The faulting address is byte {} of the {} of host memory that {} was given. That "
                                    "memory is too small, gone or read-only.",
                                    address - one.address, bytes_text(static_cast<double>(one.bytes)),
                                    name_of(within_range<protocol::Function>(one.function)))},
                              {},
                              true});
    return;
  }
}

void add_unfinished_launch(const protocol::Slot& slot, Evidence& evidence) {
  if (slot.exiting == 0 || !evidence.cpu_device || slot.launches.pending().empty()) return;
  evidence.facts.push_back({FactKind::unfinished_at_exit,
                            {"The crash came while the program was exiting, with a launch that it had not waited for. "
                             "Exit handlers destroy what the driver's threads may still be using."},
                            evidence.suspect,
                            true});
}

}  // namespace

void read_crash(const protocol::Slot& slot, const std::optional<os::Exit>& exit, Evidence& evidence) {
  const CrashRecord& record = slot.crash;
  // A program may handle the signal and go on.
  const bool signalled =
      record.signal != 0 && slot.exited == 0 && (exit ? !exit->crash.empty() : slot.progress - record.progress < 1000);
  const bool killed = exit && exit->kind == os::Exit::Kind::fault;
  if (!signalled && !killed) return;
  Crash& crash = evidence.crash.emplace(Crash{killed ? exit->crash : os::signal_name(record.signal)});
  const std::vector<protocol::LoggedCall> calls = slot.calls.last_calls();
  if (!calls.empty() && !calls.back().returned) crash.call = name_of(calls.back().function);
  if (!signalled) return add_unfinished_launch(slot, evidence);

  const protocol::Stack stack = record.frames.stack();
  const std::vector<PendingLaunch> pending = slot.launches.pending();
  crash.in = whose_code(record, stack, pending, evidence.cpu_device);
  if (record.programs_thread != 0 || crash.in == Code::host)
    crash.call = name_of(within_range<protocol::Function>(record.function));
  if (record.has_address != 0) crash.address = record.address;
  if (crash.in == Code::host) crash.site = site_of(stack);
  if (!stack.empty()) crash.library = os::file_name(stack.front().module);
  crash.backtrace = all_frames(stack);
  if (crash.in != Code::host && crash.in != Code::kernel) add_unfinished_launch(slot, evidence);
  if (crash.in == Code::host || crash.in == Code::cldiag) return;
  const std::size_t facts = evidence.facts.size();
  if (crash.in == Code::kernel) add_stack_overflow(record, evidence.suspect, evidence);
  if (!crash.address || evidence.facts.size() > facts) return;
  if (crash.in != Code::kernel || lies_in_argument(*crash.address, pending))
    return add_host_memory(*crash.address, slot.transfers, evidence);
  add_nearest_buffer(*crash.address, pending, evidence);
}

}  // namespace cldiag
