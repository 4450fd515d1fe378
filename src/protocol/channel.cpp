#include "cldiag/protocol/channel.hpp"

namespace cldiag::protocol {

Stack StackRecord::stack() const {
  Stack frames;
  for (std::size_t i = 0; i < std::min<std::size_t>(count, entries.size()); ++i)
    frames.push_back({entries.at(i).module.get(), entries.at(i).offset});
  return frames;
}

void Slot::clear() {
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
  trial_kernel.set("");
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
