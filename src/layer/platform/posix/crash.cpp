// The handler may run inside malloc or on a small stack, so it only copies numbers into the shared memory.
#include "layer/platform/crash.hpp"

#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "layer/platform/stack.hpp"

extern "C" [[gnu::weak, gnu::visibility("default")]] void cldiag_thread_stack(std::uint64_t* low, std::uint64_t* high);

namespace cldiag::layer::platform {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<protocol::Slot*> crash_slot{nullptr};

// A thread's first use of a thread_local in a loaded library allocates, so the handler goes through this key.
const pthread_key_t state_key = [] {
  pthread_key_t key{};
  pthread_key_create(&key, nullptr);
  return key;
}();

struct Registers {
  std::uintptr_t instruction = 0;
  std::uintptr_t stack = 0;
  const void* return_address = nullptr;  ///< Only after a call of address 0, from where no unwinder finds its way.
};

Registers registers_of([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  const auto instruction = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
  const auto stack = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RSP]);
  return {instruction, stack, instruction == 0 ? *reinterpret_cast<const void* const*>(stack) : nullptr};
#elif defined(__aarch64__)
  return {context.uc_mcontext.pc, context.uc_mcontext.sp,
          context.uc_mcontext.pc == 0 ? reinterpret_cast<const void*>(context.uc_mcontext.regs[30]) : nullptr};
#else
  return {};
#endif
}

bool may_unwind(const protocol::CrashRecord& crash, const Registers& registers, const struct sigaction& earlier) {
  static std::atomic<int> handled{0};
  stack_t stack{};
  const bool small_stack =
      sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0 && stack.ss_size < 32768;
  const bool off_its_stack = crash.stack_high != 0 && registers.stack < crash.stack_low;
  // Virtual machines take such signals all the time, and handle them.
  return !small_stack && !off_its_stack && crash.address != registers.instruction &&
         (earlier.sa_handler == SIG_DFL || ++handled <= 4);
}

void record(protocol::Slot& slot, int number, const siginfo_t& info, const Registers& registers) {
  protocol::CrashRecord& crash = slot.crash;
  // A handler that raises the signal again must not replace the address of the fault.
  if (info.si_code <= 0 && crash.signal == number) return;
  const auto* known = static_cast<const ThreadState*>(pthread_getspecific(state_key));
  const ThreadState thread = known != nullptr ? *known : ThreadState{};
  crash.progress = slot.progress;
  crash.signal = number;
  crash.function = static_cast<std::uint16_t>(thread.function);
  crash.programs_thread = thread.has_called || gettid() == getpid() ? 1 : 0;
  crash.in_own_work = thread.in_own_work ? 1 : 0;
  crash.has_address = info.si_code > 0 && info.si_code != SI_KERNEL ? 1 : 0;
  crash.address = crash.has_address != 0 ? reinterpret_cast<std::uintptr_t>(info.si_addr) : 0;
  crash.stack_pointer = registers.stack;
  crash.stack_low = crash.stack_high = 0;
  if (cldiag_thread_stack != nullptr) cldiag_thread_stack(&crash.stack_low, &crash.stack_high);

  const void* const faulting = reinterpret_cast<const void*>(registers.instruction + 1);
  record_frames(crash.frames, {&faulting, 1});
  if (registers.return_address != nullptr) record_frames(crash.frames, std::array{faulting, registers.return_address});
  if (!may_unwind(crash, registers, earlier_actions.at(number))) return;
  std::array<const void*, std::tuple_size_v<decltype(crash.frames.entries)>> frames{};
  const auto end = frames.begin() + unwind(frames);
  if (const auto first = std::find(frames.begin(), end, faulting); first != end)
    record_frames(crash.frames, {first, end});
}

void on_signal(int number, siginfo_t* info, void* context) {
  if (protocol::Slot* slot = crash_slot) record(*slot, number, *info, registers_of(*static_cast<ucontext_t*>(context)));
  const struct sigaction& earlier = earlier_actions.at(number);
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(number, &earlier, nullptr);
    if (info->si_code <= 0) raise(number);  // A real fault comes again by itself.
    return;
  }
  if ((earlier.sa_flags & SA_RESETHAND) != 0) std::signal(number, SIG_DFL);
  (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(number, info, context) : earlier.sa_handler(number);
}

[[gnu::destructor]] void mark_exit() {
  if (protocol::Slot* slot = crash_slot) slot->exited = 1;
}

}  // namespace

ThreadState& this_thread() {
  thread_local ThreadState state;
  thread_local bool registered = false;
  if (!std::exchange(registered, true)) pthread_setspecific(state_key, &state);
  return state;
}

void record_crashes_in(protocol::Slot* slot) { crash_slot = slot; }

void catch_crashes() {
  static std::atomic<bool> installed{false};
  if (installed.exchange(true)) return;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    sigaction(number, nullptr, &earlier_actions.at(number));
    struct sigaction action = earlier_actions.at(number);
    action.sa_sigaction = on_signal;
    action.sa_flags = (action.sa_flags & (SA_NODEFER | SA_RESTART)) | SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace cldiag::layer::platform
