#include "layer/platform/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "cldiag/os/attachment.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"

extern "C" [[gnu::weak, gnu::visibility("default")]] int cldiag_driver_threads();

namespace cldiag::layer::platform {

protocol::Channel* open_channel() {
  const char* name = std::getenv(os::channel_variable);  // NOLINT(concurrency-mt-unsafe): nothing else reads it
  const int file = name != nullptr ? open(name, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  // Once cldiag has ended, its process id and so this path may be another program's.
  const bool fits = lseek(file, 0, SEEK_END) == sizeof(protocol::Channel);
  void* memory =
      fits ? mmap(nullptr, sizeof(protocol::Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  auto* channel = memory != MAP_FAILED ? static_cast<protocol::Channel*>(memory) : nullptr;
  return channel != nullptr && channel->version == protocol::version ? channel : nullptr;
}

std::int64_t process_id() { return getpid(); }

std::string process_name() { return program_invocation_short_name; }

Lines command_line() {
  Lines command = split(os::read_file("/proc/self/cmdline", 4096).value_or(""), '\0');
  while (!command.empty() && command.back().empty()) command.pop_back();
  return command;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): drivers read it in the same calls
  return value != nullptr ? value : "";
}

Lines environment() {
  Lines all;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) all.emplace_back(*entry);
  return all;
}

bool may_have_missed_calls() { return false; }

bool is_shutting_down() { return false; }

void admit_debugger() { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); }

void stop_in_debugger() { std::raise(SIGTRAP); }

bool process_exists(std::int64_t id) { return kill(static_cast<pid_t>(id), 0) == 0; }

std::string working_folder() {
  std::array<char, PATH_MAX> folder{};
  return getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "/";
}

std::int64_t thread_id() {
  thread_local const pid_t id = gettid();
  return id;
}

bool thread_exists(std::int64_t id) { return tgkill(getpid(), static_cast<pid_t>(id), 0) == 0; }

bool may_have_several_threads() {
  return cldiag_driver_threads == nullptr || !contains(os::read_file("/proc/self/status").value_or(""),
                                                       text("\nThreads:\t{}\n", cldiag_driver_threads() + 1));
}

std::uint64_t thread_stack_bytes() {
  pthread_attr_t attributes;
  std::size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

bool start_thread(std::function<void()> work) {
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  // A fault while its signal is blocked would end the process without a record.
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = true;
  try {
    std::thread(std::move(work)).detach();
  } catch (const std::system_error&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

void handle_forks(const ForkHandlers& handlers) {
  pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child);
}

}  // namespace cldiag::layer::platform
