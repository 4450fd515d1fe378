#include <map>

#include "layer/platform/crash.hpp"
#include "layer/platform/process.hpp"
#include "layer/platform/windows/windows.hpp"
// clang-format off
#include <tlhelp32.h>
// clang-format on

namespace cldiag::layer::platform {
namespace {

std::map<DWORD, ULONGLONG> processor_times() {
  std::map<DWORD, ULONGLONG> times;
  const os::Handle snapshot(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 entry{.dwSize = sizeof entry};
  for (BOOL more = Thread32First(snapshot.get(), &entry); more != 0; more = Thread32Next(snapshot.get(), &entry)) {
    if (entry.th32OwnerProcessID != GetCurrentProcessId() || entry.th32ThreadID == GetCurrentThreadId()) continue;
    const os::Handle thread(OpenThread(THREAD_QUERY_INFORMATION, FALSE, entry.th32ThreadID));
    FILETIME unused{};
    FILETIME user{};
    if (thread && GetThreadTimes(thread.get(), &unused, &unused, &unused, &user) != 0)
      times[entry.th32ThreadID] = os::ticks_of(user);
  }
  return times;
}

DWORD running_thread(DWORD not_this) {
  std::map<DWORD, ULONGLONG> before = processor_times();
  Sleep(50);
  for (const auto& [id, time] : processor_times()) {
    if (id != not_this && time > before[id]) return id;
  }
  return 0;
}

void take_sample(protocol::StackRecord& record, std::int64_t otherwise, DWORD asker) {
  const DWORD running = running_thread(asker);
  const os::Handle thread(OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE,
                                     running != 0 ? running : static_cast<DWORD>(otherwise)));
  MEMORY_BASIC_INFORMATION code{};
  HMODULE system = GetModuleHandleW(L"ntdll.dll");
  std::array<const void*, std::tuple_size_v<decltype(record.entries)>> frames{};
  std::size_t count = 0;
  for (int tries = 0; thread && count == 0 && tries < 10 && SuspendThread(thread.get()) != ~DWORD{0}; ++tries) {
    CONTEXT context{.ContextFlags = CONTEXT_FULL};
    // Inside ntdll.dll the thread may hold a lock that unwinding needs.
    if (GetThreadContext(thread.get(), &context) != 0 &&
        VirtualQuery(reinterpret_cast<const void*>(context.Rip), &code, sizeof code) != 0 &&
        code.AllocationBase != system)
      count = unwind_from(context, frames);
    ResumeThread(thread.get());
    Sleep(1);
  }
  record_frames(record, std::span(frames).first(count));
}

}  // namespace

void sample_running_thread(protocol::StackRecord& record, std::int64_t otherwise) {
  // Under Wine, GetThreadContext sometimes never returns, and the caller must go on looking for stalls.
  static std::atomic<bool> busy = false;
  if (busy.exchange(true)) return;
  record.count = 0;
  const auto work = [&record, otherwise, asker = GetCurrentThreadId()] {
    take_sample(record, otherwise, asker);
    busy = false;
  };
  if (!start_thread(work)) busy = false;
  for (int tries = 0; tries < 200 && busy; ++tries) Sleep(5);
}

}  // namespace cldiag::layer::platform
