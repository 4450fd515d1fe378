#include "cldiag/os/crash_trace.hpp"

#include <dlfcn.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <string_view>

namespace cldiag::os {
namespace {

CrashTrace* crash_trace = nullptr;
volatile std::sig_atomic_t fatal_signal = 0;

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* /*data*/) {
  int is_faulting = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &is_faulting);
  // What lies before the faulting instruction is the handler's own.
  if (crash_trace->count == 0 && is_faulting == 0) return _URC_NO_REASON;
  Dl_info module{};
  if (dladdr(reinterpret_cast<void*>(address), &module) == 0) return _URC_END_OF_STACK;
  CrashTrace::Frame& frame = crash_trace->frames.at(crash_trace->count);
  std::string_view(module.dli_fname).copy(frame.module.data(), frame.module.size() - 1);
  frame.offset = address - reinterpret_cast<std::uintptr_t>(module.dli_fbase) - (is_faulting == 0 ? 1 : 0);
  return ++crash_trace->count < crash_trace->frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void end_by_signal(int /*other*/) {
  std::signal(fatal_signal, SIG_DFL);
  raise(fatal_signal);
}

void on_fatal_signal(int number) {
  if (fatal_signal == 0) {
    fatal_signal = number;
    // The unwinder may wait for a lock that the crashed code holds.
    std::signal(SIGALRM, end_by_signal);
    alarm(1);
    _Unwind_Backtrace(add_frame, nullptr);
  }
  end_by_signal(number);
}

}  // namespace

void trace_crashes_in(CrashTrace& trace) {
  crash_trace = &trace;
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) sigaction(number, &action, nullptr);
}

}  // namespace cldiag::os
