#include "cldiag/os/process.hpp"

#include "cldiag/base/clock.hpp"
#include "win32.hpp"

namespace cldiag::os {
namespace {

Exit exit_from(DWORD code) {
  constexpr std::pair<DWORD, const char*> known[] = {{0xC0000005, "ACCESS_VIOLATION"},
                                                     {0xC00000FD, "STACK_OVERFLOW"},
                                                     {0xC0000374, "HEAP_CORRUPTION"},
                                                     {0xC0000409, "FAIL_FAST"},
                                                     {0xC000001D, "ILLEGAL_INSTRUCTION"},
                                                     {0x80000002, "DATATYPE_MISALIGNMENT"},
                                                     {aborted, "ABORT"}};
  for (const auto& [value, name] : known) {
    if (code == value) return {static_cast<int>(code), text("{} (0x{:08X})", name, code)};
  }
  return {static_cast<int>(code), code >= 0x80000000 ? text("exception 0x{:08X}", code) : ""};
}

/// Backslashes are literal, except before a quote.
std::string quoted(const std::string& word) {
  std::string result = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') result.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    result += c;
  }
  return result.append(backslashes, '\\') + "\"";
}

std::wstring environment_block(const Environment& changes) {
  std::wstring block;
  wchar_t* const inherited = GetEnvironmentStringsW();
  for (const wchar_t* entry = inherited; *entry != L'\0'; entry += std::wstring_view(entry).size() + 1) {
    if (!changes.contains(split(narrow(entry), '=').front())) block.append(entry).push_back(L'\0');
  }
  FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : changes) {
    if (value) block.append(wide(name + "=" + *value)).push_back(L'\0');
  }
  return block + L'\0';
}

}  // namespace

struct Process::State {
  Handle job;
  Handle process;
  Handle output;
  DWORD id = 0;
  bool abandoned = false;
};

Process::Process(const Lines& command, const Environment& environment) : state_(std::make_unique<State>()) {
  // The job's last handle closes when this process ends, however it ends, and takes the children with it.
  state_->job.reset(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!state_->job ||
      SetInformationJobObject(state_->job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) == 0)
    fail("cannot create a job object");
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (CreatePipe(&reading, &writing, &inheritable, 1 << 16) == 0) fail("cannot create a pipe");
  state_->output.reset(reading);
  const Handle childs_end(writing);
  SetHandleInformation(reading, HANDLE_FLAG_INHERIT, 0);

  Lines words;
  for (const std::string& word : command) words.push_back(quoted(word));
  std::wstring line = wide(join(words, " "));
  std::wstring variables = environment_block(environment);
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = start.hStdError = writing;
  PROCESS_INFORMATION made{};
  // Without this console, the child gets neither Ctrl-C nor Ctrl-Break, whose effect would look like a crash.
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                     CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT, variables.data(), nullptr,
                     &start, &made) == 0)
    return;
  state_->process.reset(made.hProcess);
  state_->id = made.dwProcessId;
  const Handle thread(made.hThread);
  if (AssignProcessToJobObject(state_->job.get(), made.hProcess) == 0) {
    TerminateProcess(made.hProcess, 127);
    fail("cannot put a child into its job object");
  }
  ResumeThread(made.hThread);
}

Process::~Process() { kill(); }

std::string Process::read(double seconds) {
  DWORD available = 0;
  for (const double deadline = now_seconds() + seconds;
       PeekNamedPipe(state_->output.get(), nullptr, 0, nullptr, &available, nullptr) == 0 || available == 0;) {
    if (now_seconds() >= deadline || !state_->process || WaitForSingleObject(state_->process.get(), 10) != WAIT_TIMEOUT)
      return {};
  }
  std::string bytes(available, '\0');
  ReadFile(state_->output.get(), bytes.data(), available, &available, nullptr);
  bytes.resize(available);
  return bytes;
}

std::optional<Exit> Process::exit() {
  if (!state_->process) return Exit{127, ""};
  DWORD code = 0;
  if (WaitForSingleObject(state_->process.get(), 0) != WAIT_OBJECT_0 ||
      GetExitCodeProcess(state_->process.get(), &code) == 0)
    return std::nullopt;
  return exit_from(code);
}

bool Process::suspended() const { return false; }

bool Process::kill() {
  if (!state_->process || state_->abandoned) return !state_->abandoned;
  TerminateJobObject(state_->job.get(), 1);
  state_->abandoned = WaitForSingleObject(state_->process.get(), 5000) != WAIT_OBJECT_0;
  return !state_->abandoned;
}

std::int64_t Process::id() const { return state_->id; }

bool process_exists(std::int64_t id) {
  const Handle process(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  return process && WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT;
}

}  // namespace cldiag::os
