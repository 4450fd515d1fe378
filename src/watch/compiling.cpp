#include "watch/compiling.hpp"

#include "cldiag/os/files.hpp"
#include "explain/frame_roles.hpp"

namespace cldiag {

bool is_in_compiler(const protocol::Stack& stack) {
  return std::any_of(stack.begin(), stack.end(),
                     [](const protocol::Frame& frame) { return is_compiler_library(os::file_name(frame.module)); });
}

std::optional<Launch> failed_compilation(const protocol::Slot& slot, const Evidence& evidence) {
  const std::optional<Crash>& crash = evidence.crash;
  const bool crashed = crash && crash->signal != "SIGKILL" && (crash->in == Code::driver || crash->in == Code::unknown);
  if (!crashed && !evidence.hang) return std::nullopt;
  // A thread that has used up its stack leaves no record.
  const bool in_compiler =
      crashed ? slot.crash.signal != 0 && is_in_compiler(slot.crash.frames.stack()) : !evidence.hang->backtrace.empty();
  const std::vector<PendingLaunch> pending = slot.launches.pending();
  const protocol::Function call =
      from_name<protocol::Function>(crashed ? crash->call : evidence.hang->call).value_or(protocol::Function::none);
  if (compiles(call) && (in_compiler || pending.empty() || !evidence.cpu_device)) {
    // With two builds at once, it could be either program.
    return Launch{.program_number = slot.calls.in_progress.at(static_cast<std::size_t>(call)) == 1
                                        ? slot.compiled_program.load()
                                        : 0};
  }
  if (!in_compiler || pending.empty() || (crashed && slot.exiting != 0)) return std::nullopt;
  const auto same_kernel = [&](const PendingLaunch& one) { return one.launch.kernel == pending.back().launch.kernel; };
  return std::all_of(pending.begin(), pending.end(), same_kernel)
             ? pending.back().launch
             : Launch{.program_number = pending.back().launch.program_number};
}

}  // namespace cldiag
