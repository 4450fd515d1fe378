#include "cldiag/os/this_process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace cldiag::os {
namespace {

volatile std::sig_atomic_t interrupt_seen = 0;

void forbid_core_dumps() {
  // A limit of 0 does not stop a dump that is piped to a collector; the kernel treats 1 as "never" for both.
  const rlimit one{1, 1};
  const rlimit none{0, 0};
  if (setrlimit(RLIMIT_CORE, &one) != 0) setrlimit(RLIMIT_CORE, &none);
}

}  // namespace

Lines program_arguments(int count, char** words) { return {words + 1, words + count}; }

std::string executable_path() {
  // The link, unlike its target, still works after an update has replaced the file. The kernel names a process
  // after the path that started it, though, and that name is how log lines are told from other programs'.
  std::array<char, 4096> path{};
  const bool usable = readlink("/proc/self/exe", path.data(), path.size() - 1) > 0 && access(path.data(), X_OK) == 0;
  return usable ? path.data() : "/proc/self/exe";
}

std::int64_t process_id() { return getpid(); }

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void become_child() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  forbid_core_dumps();
}

void exit_now(int status) { _exit(status); }

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = 1; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    const bool under_nohup = number == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(number, &action, nullptr);
  }
  // A reader that goes away must not cost the reports. A handler, unlike SIG_IGN, is not inherited by children.
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
}

bool interrupted() { return interrupt_seen != 0; }

}  // namespace cldiag::os
