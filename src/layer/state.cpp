#include "state.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>

#include "monitor.hpp"

namespace cldiag::layer {

cl_icd_dispatch driver;

namespace {

void after_fork_in_child() {
  State& s = state();
  s.slot = nullptr;  // A child that never calls OpenCL takes none.
  s.forked = true;
  s.forked_with_context = !s.devices.empty();
  s.said.clear();
  forget_waits();
  s.mutex.unlock();
}

[[gnu::destructor]] void mark_exit() {
  if (state().slot != nullptr) state().slot->exited = 1;
}

}  // namespace

State& state() {
  static State* const instance = new State;
  return *instance;
}

bool attach() {
  const char* name = std::getenv(channel::name_variable);
  const int file = name != nullptr ? open(name, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return false;
  // Once cldiag has ended, its process id and so this path may be another program's.
  const bool ours = lseek(file, 0, SEEK_END) == sizeof(channel::Channel);
  void* memory =
      ours ? mmap(nullptr, sizeof(channel::Channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return false;
  state().channel = static_cast<channel::Channel*>(memory);
  pthread_atfork([] { state().mutex.lock(); }, [] { state().mutex.unlock(); }, after_fork_in_child);
  return true;
}

void claim_slot() {
  State& s = state();
  for (channel::Slot& slot : s.channel->slots) {
    std::int64_t free = 0;
    if (s.slot == nullptr && slot.process.compare_exchange_strong(free, getpid())) s.slot = &slot;
  }
  if (s.slot == nullptr) {
    ++s.channel->turned_away;
    s.slot = new channel::Slot{};
  }
  s.slot->name.set(program_invocation_short_name);
  start_monitor();
}

}  // namespace cldiag::layer
