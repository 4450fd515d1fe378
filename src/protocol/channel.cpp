#include "cldiag/protocol/channel.hpp"

namespace cldiag::protocol {

Stack StackRecord::stack() const {
  Stack frames;
  for (std::size_t i = 0; i < std::min<std::size_t>(count, entries.size()); ++i)
    frames.push_back({entries.at(i).module.get(), entries.at(i).offset});
  return frames;
}

void AbandonedCount::add(const AbandonedCount& more, int sign) {
  objects += sign * more.objects;
  bytes += sign * more.bytes;
  launched += sign * more.launched;
  launched_bytes += sign * more.launched_bytes;
}

bool AbandonedCount::is_leak(ObjectType type) const {
  if (type == ObjectType::buffer) return objects >= 5000 || (launched >= 4 && launched_bytes >= 128 << 20);
  return type == ObjectType::context ? launched >= 4 || objects >= 16 : objects >= 64 || launched >= 16;
}

void KernelTimes::add(std::uint64_t launch, double its_seconds, bool with_checks) {
  ++(with_checks ? timed_with_checks : timed);
  if (with_checks) longest_with_checks = std::max(longest_with_checks, its_seconds);
  if (with_checks) return;
  seconds += its_seconds;
  if (its_seconds >= longest) longest_launch = launch;
  longest = std::max(longest, its_seconds);
}

void Slot::clear() {
  timings.count = 0;
  compiled_program = 0;
  sample.count = 0;
  sampling.taken = sampling.answered = sampling.asked.load();
  stopping.answered = stopping.asked.load();
  stop = Stop::no;
  exiting = 0;
  exited = 0;
  progress = 0;
  stalled_at = 0;
  building = 0;
  trial_kernels.set("");
  counters = {};
  calls = {};
  transfers = {};
  crash.signal = 0;
  launches.count = 0;
  launches.overwritten = 0;
  journal.written = 0;
  journal.read = 0;
  journal.dropped = 0;
  process = 0;
}

}  // namespace cldiag::protocol
