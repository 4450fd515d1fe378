#include "cldiag/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "cldiag/base/clock.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/user_program.hpp"
#include "posix.hpp"

namespace cldiag::os {

Exit exit_from(int status) {
  if (!WIFSIGNALED(status)) return {WEXITSTATUS(status), ""};
  const int number = WTERMSIG(status);
  constexpr std::array faults{SIGKILL, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
  const bool is_fault = std::find(faults.begin(), faults.end(), number) != faults.end();
  return {128 + number, signal_name(number),
          is_fault           ? Exit::Kind::fault
          : number == SIGINT ? Exit::Kind::interrupt
                             : Exit::Kind::other};
}

void execute(const Lines& command, const Environment& environment) {
  for (const auto& [name, value] : environment) {
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
}

namespace {

/// In a fresh fork that leads its group: has the system kill that group once the pipe's writing end is closed. The
/// signal for a parent's death reaches only the child itself, and not what that has started.
void end_group_with(int lifeline) {
  const int inherited = fcntl(lifeline, F_DUPFD, 10);  // Shell scripts redirect the descriptors below 10.
  fcntl(inherited, F_SETOWN, -getpid());
  fcntl(inherited, F_SETSIG, SIGKILL);
  fcntl(inherited, F_SETFL, O_ASYNC);
}

}  // namespace

struct Process::State {
  pid_t pid = 0;
  Descriptor output;
  Descriptor lifeline;
  std::optional<Exit> exit;
  bool suspended = false;
  bool abandoned = false;
};

Process::Process(const Lines& command, const Environment& environment) : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot create a pipe");
  state_->output = Descriptor(ends[0]);
  const Descriptor writing(ends[1]);
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot create a pipe");
  const Descriptor childs_lifeline(ends[0]);
  state_->lifeline = Descriptor(ends[1]);
  const pid_t parent = getpid();
  state_->pid = fork();
  if (state_->pid < 0) fail("cannot start a child process");
  if (state_->pid == 0) {
    setpgid(0, 0);  // Ctrl-C goes to cldiag alone, which then ends the child in good order.
    become_child();
    end_group_with(childs_lifeline.get());
    if (getppid() != parent) _exit(127);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(writing.get(), STDOUT_FILENO);
    dup2(writing.get(), STDERR_FILENO);
    execute(command, environment);
    _exit(127);
  }
  setpgid(state_->pid, state_->pid);
}

Process::~Process() { kill(); }

std::string Process::read(double seconds) {
  pollfd ready{state_->output.get(), POLLIN, 0};
  // With the pipe closed the child is about to end, and the caller should hear of that soon.
  const int patience = state_->output ? static_cast<int>(seconds * 1000) : seconds > 0 ? 1 : 0;
  if (poll(&ready, 1, patience) <= 0) return {};
  std::string bytes(65536, '\0');
  const ssize_t length = ::read(ready.fd, bytes.data(), bytes.size());
  if (length == 0) state_->output = Descriptor();
  bytes.resize(length > 0 ? length : 0);
  return bytes;
}

std::optional<Exit> Process::exit() {
  siginfo_t change{};
  if (state_->exit || waitid(P_PID, state_->pid, &change, WEXITED | WSTOPPED | WCONTINUED | WNOHANG | WNOWAIT) != 0 ||
      change.si_pid == 0) {
    return state_->exit;
  }
  const bool ended = change.si_code != CLD_STOPPED && change.si_code != CLD_CONTINUED;
  // Until the child is reaped its id cannot be reused, so the group is certainly still ours.
  if (ended) ::kill(-state_->pid, SIGKILL);
  int status = 0;
  if (waitpid(state_->pid, &status, WNOHANG | WUNTRACED | WCONTINUED) <= 0) return std::nullopt;
  state_->suspended = WIFSTOPPED(status);
  if (WIFEXITED(status) || WIFSIGNALED(status)) state_->exit = exit_from(status);
  return state_->exit;
}

bool Process::suspended() const { return state_->suspended; }

bool Process::kill() {
  if (exit()) return true;
  if (state_->abandoned) return false;
  ::kill(-state_->pid, SIGKILL);
  for (const double deadline = now_seconds() + 5; now_seconds() < deadline; poll(nullptr, 0, 2)) {
    if (exit()) return true;
  }
  state_->abandoned = true;
  return false;
}

std::int64_t Process::id() const { return state_->pid; }

bool process_exists(std::int64_t id) {
  // The state is only that of the first thread.
  const std::string status = read_setting(text("/proc/{}/status", id));
  const bool zombie = contains(status, "State:\tZ") && contains(status, "Threads:\t1\n");
  return id > 0 && !zombie && (kill(static_cast<pid_t>(id), 0) == 0 || errno == EPERM);
}

}  // namespace cldiag::os
