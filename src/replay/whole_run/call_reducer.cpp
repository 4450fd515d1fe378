#include "replay/whole_run/call_reducer.hpp"

#include <CL/cl.h>

#include "cldiag/base/clock.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "replay/reduce/source.hpp"
#include "replay/reduce/statements.hpp"

namespace cldiag::replay {
namespace {

using recording::Id;
using recording::Objects;

/// An argument goes with the launches that use it, and an unmap with its map.
bool is_droppable(const std::string& line) {
  return !line.starts_with("clSetKernelArg") && !line.starts_with(name_of(Function::clBuildProgram)) &&
         !contains(line, " mapping=");
}

void forget_unused_programs(Recording& recording) {
  std::set<std::uint64_t> used;
  for (const std::string& line : recording.calls) {
    if (line.starts_with(name_of(Function::clBuildProgram))) used.insert(Call::parse(line)[Key::source]);
  }
  std::erase_if(recording.programs, [&](const auto& entry) { return !used.contains(entry.first); });
}

}  // namespace

CallReducer::CallReducer(Recording recording, SequenceGoal goal, std::function<void(const Recording&)> keep)
    : best_(std::move(recording)), goal_(std::move(goal)), keep_(std::move(keep)) {}

bool CallReducer::in_time() const { return now_seconds() < goal_.deadline && !os::interrupted(); }

bool CallReducer::is_valid(const PlaybackRunner& runner) const {
  const Playback checked = runner.run({goal_.checker.value_or(goal_.device), RunMode::recorded_checked, goal_.timeout});
  const bool may_fail = !goal_.checker || goal_.checker->id == goal_.device.id;
  return checked.unchecked.empty() && program_faults(checked).empty() &&
         (checked.outcome == Outcome::ok || (may_fail && checked.failed()));
}

// For wrong data, the candidate's first wrong read gets the right data as its `got`.
bool CallReducer::fails(const PlaybackRunner& runner, Recording& candidate) const {
  if (!goal_.signature.empty()) {
    for (int attempt = 0; attempt < goal_.attempts; ++attempt) {
      const Playback run = runner.run({goal_.device, RunMode::as_recorded, goal_.timeout});
      if (run.outcome == Outcome::ok) continue;
      // The calls after the failure were never made.
      const auto is_last = [&](const std::string& line) { return Call::parse(line)[Key::call] == run.position; };
      const auto last = std::find_if(candidate.calls.rbegin(), candidate.calls.rend(), is_last);
      if (last != candidate.calls.rend()) candidate.calls.erase(last.base(), candidate.calls.end());
      return run.failed() && run.signature() == goal_.signature;
    }
    return false;
  }
  PlaybackPlan plan{goal_.device, RunMode::stepwise, goal_.timeout};
  const Playback right = runner.run(plan);
  for (int attempt = 0; right.outcome == Outcome::ok && attempt < goal_.attempts && plan.keep == 0; ++attempt) {
    const Playback run = runner.run({goal_.device, RunMode::recorded_zero_fill, goal_.timeout});
    if (run.outcome == Outcome::ok) plan.keep = first_other_data(run, right);
  }
  const std::optional<std::string> expected = plan.keep != 0 ? runner.run(plan).data_of(plan.keep) : std::nullopt;
  if (!expected) return false;
  for (std::string& line : candidate.calls) {
    Call call = Call::parse(line);
    const bool is_wrong = call[Key::call] == plan.keep && call.gives_data();
    line = call.set_text(Key::got, is_wrong ? candidate.data->add(*expected) : "").line(name_of(call.function));
  }
  return true;
}

bool CallReducer::attempt(Recording candidate) {
  if (!in_time()) return false;
  forget_unused_programs(candidate);
  const PlaybackRunner runner(candidate, cache_.path());
  // A GPU gets only launches that the checks have cleared. Otherwise the step that most candidates fail comes first.
  const bool checks_first = !goal_.device.is_cpu() && recording::count_calls(candidate.calls).launches > 0;
  if ((checks_first && !is_valid(runner)) || !fails(runner, candidate) || (!checks_first && !is_valid(runner)))
    return false;
  best_ = std::move(candidate);
  keep_(best_);
  return true;
}

bool CallReducer::attempt_calls(const Lines& calls) {
  Recording candidate = best_;
  candidate.calls = recording::without_orphans(calls);
  if (drops_unused_) candidate.calls = recording::without_unused(candidate.calls);
  const auto is_read = [](const std::string& line) { return Call::parse(line).gives_data(); };
  if (candidate.calls.empty() || candidate.calls == best_.calls ||
      (goal_.signature.empty() && std::ranges::none_of(candidate.calls, is_read)))
    return false;
  return tried_.insert(recording::hash_name(join(candidate.calls, "\n"))).second && attempt(std::move(candidate));
}

bool CallReducer::attempt_change(const std::function<void(Call&, const Objects&)>& change) {
  Lines calls;
  recording::walk(best_.calls, [&](Call call, const Objects& objects) {
    change(call, objects);
    if (call.function != Function::none) calls.push_back(call.line());
    return true;
  });
  return attempt_calls(calls);
}

bool CallReducer::confirm(std::uint64_t call, const std::optional<Call>& revealing) {
  Recording whole = best_;
  whole.calls.clear();
  std::size_t up_to_failure = 0;
  for (const std::string& line : best_.calls) {
    Call one = Call::parse(line);
    whole.calls.push_back(
        one.erase(Key::got).erase(Key::site).erase(Key::launch).erase(Key::error).line(name_of(one.function)));
    if (one[Key::call] != call) continue;
    if (revealing)
      whole.calls.push_back(Call(*revealing).set(Key::call, ~std::uint32_t{0}).line(name_of(revealing->function)));
    up_to_failure = whole.calls.size();
  }
  Recording shorter = whole;
  shorter.calls.resize(up_to_failure);
  if (!(up_to_failure > 0 && attempt(shorter)) && !(shorter.calls != whole.calls && attempt(whole))) return false;
  // Objects that no command uses can still take the memory that the failure needs.
  drops_unused_ = recording::without_unused(best_.calls) == best_.calls || attempt_calls(best_.calls);
  return true;
}

// Each of these lets more calls go, since fewer of them are then needed to keep the rest valid.
void CallReducer::simplify() {
  attempt_change([&](Call& call, const Objects& objects) {
    if (!call.is(Function::clCreateBuffer, Function::clCreateImage) || call.has(Key::data) || call.has(Key::memory))
      return;
    call.set(Key::flags, call[Key::flags] | CL_MEM_COPY_HOST_PTR);
    call.set_text(Key::data, best_.data->add(std::string(objects.data_bytes(call).value_or(0), '\0')));
  });
  std::map<Id, Id> first_queues;
  attempt_change([&](Call& call, const Objects& objects) {
    if (call.is(Function::clCreateCommandQueue)) {
      first_queues.try_emplace(call[Key::context], call[Key::made]);
      call.erase(Key::flags);
    }
    if (call.is(Function::clRetainCommandQueue, Function::clReleaseCommandQueue)) call.function = Function::none;
    if (call.has(Key::queue)) call.set(Key::queue, first_queues[objects[call[Key::queue]].owner->id]);
  });
  attempt_change([](Call& call, const Objects& /*objects*/) {
    if (call.is(Function::clWaitForEvents, Function::clCreateUserEvent) || call.has(Key::event))
      call.function = Function::none;
    if (call.kind() == protocol::CallKind::transfer) call.set(Key::blocking, CL_TRUE);
    call.erase(Key::waits).erase(Key::made_event);
  });
}

// It tries without ever shorter stretches, from the end, since later calls depend on earlier ones.
bool CallReducer::drop_calls() {
  bool has_dropped = false;
  for (std::size_t length = best_.calls.size(); length > 0 && in_time(); length /= 2) {
    length = std::max<std::size_t>(std::min(length, best_.calls.size() / 2), 1);
    for (std::size_t end = best_.calls.size(); end > 0 && in_time();) {
      const std::size_t begin = end - std::min(end, length);
      Lines calls;
      for (std::size_t i = 0; i < best_.calls.size(); ++i) {
        if (i < begin || i >= end || !is_droppable(best_.calls[i])) calls.push_back(best_.calls[i]);
      }
      const std::uint64_t first_number = Call::parse(best_.calls[begin])[Key::call];
      end = begin;
      if (!attempt_calls(calls)) continue;
      has_dropped = true;
      const auto is_later = [&](const std::string& line) { return Call::parse(line)[Key::call] >= first_number; };
      end = std::min<std::size_t>(begin, std::ranges::find_if(best_.calls, is_later) - best_.calls.begin());
    }
  }
  return has_dropped;
}

// Zeros give away nothing of the user's data, and need no file.
void CallReducer::clear_data() {
  constexpr std::size_t most_tried = 40;
  const auto clear = [&](std::uint64_t only) {
    return attempt_change([&](Call& call, const Objects& /*objects*/) {
      const std::uint64_t size = best_.data->size_of(call.text(Key::data)).value_or(0);
      if (size > 0 && !call.is(Function::clSetKernelArg) && (only == 0 || only == call[Key::call]))
        call.set_text(Key::data, best_.data->add(std::string(size, '\0')));
    });
  };
  if (!clear(0)) {
    for (const std::string& line : best_.calls.size() <= most_tried ? Lines(best_.calls) : Lines{})
      clear(Call::parse(line)[Key::call]);
  }
  attempt_change([](Call& call, const Objects& /*objects*/) {
    if (call.is(Function::clCreateBuffer)) call.set(Key::flags, call[Key::flags] & ~CL_MEM_ALLOC_HOST_PTR);
  });
}

void CallReducer::shrink_programs() {
  std::map<std::uint64_t, std::set<std::string>> kernels;
  recording::walk(best_.calls, [&](const Call& call, const Objects& objects) {
    if (call.is(Function::clCreateKernel))
      kernels[objects[call[Key::program]].creation[Key::source]].emplace(call.text(Key::name));
    return true;
  });
  const std::string clang = optional_clang();
  for (const auto& [source, names] : kernels) {
    Capture current{.program = best_.programs.at(source), .kernel = names.size() == 1 ? *names.begin() : ""};
    const Attempt try_program = [&, number = source](const Capture& smaller) {
      Recording candidate = best_;
      candidate.programs[number] = smaller.program;
      if (!capture::outside_reference(smaller.program, clang).empty() || !attempt(std::move(candidate))) return false;
      current = smaller;
      return true;
    };
    prune_source(clang, current, try_program);
    // Only a run on a CPU can show that a candidate ends, and not even that if the failure is a hang.
    const bool sees_endless_loops = goal_.signature != "hang" && goal_.checker && goal_.checker->is_cpu();
    if (const std::optional<KernelFacts> facts = read_kernel(clang, {.program = current.program})) {
      const Attempt try_if_sound = [&](const Capture& smaller) {
        const std::optional<KernelFacts> now = read_kernel(clang, {.program = smaller.program});
        return now && std::ranges::includes(facts->warnings, now->warnings) && try_program(smaller);
      };
      drop_statements(
          current, try_if_sound, [&] { return in_time(); }, !sees_endless_loops);
      if (!current.kernel.empty()) {
        Capture pruned = without_unreachable(current);
        if (pruned.program.units[0].source != current.program.units[0].source) try_program(std::move(pruned));
      }
    }
    format_source(current, try_program);
  }
}

bool CallReducer::run() {
  simplify();
  while (drop_calls()) simplify();
  clear_data();
  shrink_programs();
  return in_time();
}

}  // namespace cldiag::replay
