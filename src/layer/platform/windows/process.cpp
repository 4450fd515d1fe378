#include "layer/platform/process.hpp"

#include <array>
#include <memory>

#include "cldiag/os/attachment.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"
#include "layer/platform/windows/windows.hpp"
#include "os/windows/injection.hpp"

namespace cldiag::layer::platform {
namespace {

bool is_running(HANDLE opened) {
  const os::Handle handle(opened);
  return handle && WaitForSingleObject(opened, 0) == WAIT_TIMEOUT;
}

auto* const shutdown_in_progress = os::loaded_function<BOOLEAN NTAPI()>(L"ntdll.dll", "RtlDllShutdownInProgress");

}  // namespace

std::string beside_own_module(std::string_view name) {
  const std::string path = os::module_path(own_module());
  return text("{}\\{}", path.substr(0, path.rfind('\\')), name);
}

void report_escape(const std::string& sentence) {
  const os::Handle file = os::open_handle(os::wide(beside_own_module(os::escapes_file)), FILE_APPEND_DATA, OPEN_ALWAYS);
  const std::string line = sentence + "\n";
  if (DWORD written = 0; file) WriteFile(file.get(), line.data(), static_cast<DWORD>(line.size()), &written, nullptr);
}

protocol::Channel* open_channel() {
  const std::wstring name = os::wide(os::read_setting(beside_own_module(os::channel_variable)));
  const os::Handle mapping(OpenFileMappingW(FILE_MAP_WRITE, FALSE, name.c_str()));
  auto* const channel = static_cast<protocol::Channel*>(
      mapping ? MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, sizeof(protocol::Channel)) : nullptr);
  return channel != nullptr && channel->version == protocol::version ? channel : nullptr;
}

std::int64_t process_id() { return GetCurrentProcessId(); }

std::string process_name() { return os::file_name(os::module_path(nullptr)); }

Lines command_line() {
  // CommandLineToArgvW would bring the shell's and the desktop's libraries into the program. The words are only shown.
  Lines command{""};
  bool in_quotes = false;
  for (const char c : os::narrow(GetCommandLineW()).substr(0, 4096)) {
    if (c == '"' && command.back().ends_with('\\')) {
      command.back().back() = c;
    } else if (c == '"') {
      in_quotes = !in_quotes;
    } else if (c != ' ' || in_quotes) {
      command.back() += c;
    } else {
      command.emplace_back();
    }
  }
  std::erase(command, "");
  return command;
}

std::string_view variable(const char* name) {
  thread_local std::array<char, 3 * 1024> value;
  std::array<wchar_t, 1024> given{};
  const DWORD length = GetEnvironmentVariableW(os::wide(name).c_str(), given.data(), given.size());
  return {value.data(),
          os::narrow({given.data(), length < given.size() ? length : 0}).copy(value.data(), value.size())};
}

Lines environment() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  Lines all;
  for (const wchar_t* entry = block.get(); entry != nullptr && *entry != 0; entry += std::wcslen(entry) + 1)
    all.push_back(os::narrow(entry));
  return all;
}

bool process_exists(std::int64_t id) { return is_running(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id))); }

std::string working_folder() {
  std::wstring folder(32768, L'\0');
  folder.resize(GetCurrentDirectoryW(32768, folder.data()));
  return os::portable_path(os::narrow(folder));
}

std::int64_t thread_id() { return GetCurrentThreadId(); }

bool thread_exists(std::int64_t id) { return is_running(OpenThread(SYNCHRONIZE, FALSE, static_cast<DWORD>(id))); }

bool may_have_several_threads() { return true; }  // Nothing here tells a driver's threads from the program's.

std::uint64_t thread_stack_bytes() {
  const auto* image = reinterpret_cast<const char*>(GetModuleHandleW(nullptr));
  const LONG headers = reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + headers)->OptionalHeader.SizeOfStackReserve;
}

bool start_thread(std::function<void()> work) {
  using Work = std::function<void()>;
  constexpr std::size_t stack_bytes = 8 << 20;  // A driver's compiler runs on it.
  auto owned = std::make_unique<Work>(std::move(work));
  const auto run = [](void* given) -> DWORD {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return 0;
  };
  const os::Handle thread(
      CreateThread(nullptr, stack_bytes, run, owned.get(), STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  return thread && owned.release() != nullptr;
}

bool is_shutting_down() { return shutdown_in_progress != nullptr && shutdown_in_progress() != 0; }

void admit_debugger() {}  // Any debugger of this user may attach.

void stop_in_debugger() { DebugBreak(); }

void handle_forks(const ForkHandlers& /*handlers*/) {}  // Windows has no fork.

}  // namespace cldiag::layer::platform
