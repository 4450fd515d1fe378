#include "cldiag/watch/watch.hpp"

#include <cstring>
#include <tuple>
#include <utility>

#include "attachment.hpp"
#include "cldiag/base/clock.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/user_program.hpp"
#include "cldiag/supervise/output_tail.hpp"
#include "launches.hpp"
#include "slot_reader.hpp"
#include "tally.hpp"

namespace cldiag {
namespace {

constexpr double seconds_before_notice = 10;

class Supervisor {
 public:
  explicit Supervisor(const WatchSettings& settings) : settings_(settings) {
    channel_.synchronous = settings.synchronous;
    channel_.guards = settings.guards;
    channel_.bounds = settings.bounds;
    channel_.kernel_filter.set(join(settings.kernels, "\n"));
    channel_.supervisor = os::process_id();
    if (!settings.bounds) return;
    bounds_.emplace();
    channel_.folder.set(folder_.emplace().path());
  }

  Watched run() {
    const Attachment attachment;
    os::UserProgram program(settings_.command, attachment.environment(memory_.name()));
    OutputTail output(6);
    const double began = now_seconds();
    AwakeTimer timer;
    for (bool running = true; running;) {
      output.add(program.relay(settings_.bounds ? 0.002 : 0.05));
      const double now = now_seconds();
      if (program.take_interrupt()) interrupted_at_ = now;
      const std::optional<os::Exit> exit = program.exit();
      const bool any_alive = look_at_processes(program, exit, timer.lap());
      const bool given_up = ended_at_ && now - *ended_at_ > 5;
      running = (!exit || any_alive) && !given_up;
      if (exit && any_alive && interrupted_at_ && !ended_at_) end(program);
      if (given_up) log::note("the program is stuck in the driver and cannot be killed; it is left behind");
    }
    for (std::size_t i = 0; i < channel_.slots.size(); ++i) {
      if (processes_[i].seen) harvest(i, {});
    }
    for (int blocks = 0; blocks < 64; ++blocks) output.add(program.relay(0));

    Watched watched = tally_.total();
    watched.exit = program.exit().value_or(os::Exit{});
    watched.ended_by_cldiag = ended_at_.has_value();
    Experiment& experiment = watched.experiment;
    experiment.seconds = now_seconds() - began;
    experiment.interrupted = interrupted_at_ && (watched.ended_by_cldiag || watched.exit.crash == "SIGINT");
    if (experiment.evidence.failed()) experiment.evidence.output = output.lines();
    experiment.evidence.with_sync = settings_.synchronous;
    experiment.evidence.with_bounds = settings_.bounds;
    add_gaps(experiment);
    return watched;
  }

 private:
  struct Process {
    bool seen = false;
    std::uint64_t beats = 0;
    double silence = 0;
    bool noticed = false;
  };

  void end(os::UserProgram& program) {
    ended_at_ = now_seconds();
    program.kill();
  }

  bool look_at_processes(os::UserProgram& program, const std::optional<os::Exit>& exit, double elapsed) {
    bool any_alive = false;
    for (std::size_t i = 0; i < channel_.slots.size(); ++i) {
      channel::Slot& slot = channel_.slots[i];
      Process& process = processes_[i];
      if (slot.process == 0 && !process.seen) continue;
      process.seen = true;
      const bool started_here = slot.process == program.id();
      if (started_here ? exit.has_value() : !os::process_exists(slot.process)) {
        harvest(i, started_here ? exit : std::nullopt);
        continue;
      }
      any_alive = true;
      if (bounds_ && slot.mailbox.asked != slot.mailbox.answered) serve(slot);
      const bool stalled = std::exchange(process.beats, slot.record.beats) == slot.record.beats &&
                           slot.stall.active != 0 && slot.stall.beats == process.beats;
      // The layer has seen up to half a second of it by the time it says so.
      process.silence = stalled ? std::max(process.silence, 0.25) + elapsed : 0;
      if (process.silence > seconds_before_notice && !std::exchange(process.noticed, true) && !settings_.timeout) {
        log::note(text("nothing has moved for {}: {} It runs on; Ctrl-C ends it with a report.",
                       duration_text(process.silence), describe_stall(slot)));
      }
      // Python, for one, only notes a Ctrl-C, and never gets back from the driver to act on it.
      const bool deaf = interrupted_at_ && stalled && now_seconds() - *interrupted_at_ > 1 &&
                        now_seconds() - *interrupted_at_ < process.silence + 1;
      if (!ended_at_ && (deaf || (stalled && process.silence >= settings_.timeout.value_or(1e300)))) end(program);
    }
    return any_alive;
  }

  void serve(channel::Slot& slot) {
    const std::string path = text("{}/{}", folder_->path(), slot.process.load());
    const std::string reply =
        channel::encode(bounds_->answer(channel::decode(os::read_file(path, channel::largest_message).value_or(""))));
    os::write_in_place(path, reply);
    slot.mailbox.answered = slot.mailbox.asked.load();
  }

  /// Reads the slot of a process that has ended, and frees it for another.
  void harvest(std::size_t index, const std::optional<os::Exit>& exit) {
    channel::Slot& slot = channel_.slots[index];
    const Process process = std::exchange(processes_[index], {});
    const bool cut_short =
        process.silence > 0 && slot.record.beats == process.beats && slot.signal.number == 0 && slot.exited == 0;
    // A process that cldiag ended for another's hang did not crash.
    tally_.add(read_slot(slot,
                         {ended_at_ ? std::nullopt : exit, cut_short ? std::optional(process.silence) : std::nullopt},
                         bounds_ ? &*bounds_ : nullptr));

    // The journal is large and mostly untouched, so only its used part is cleared.
    auto* const start = reinterpret_cast<char*>(&slot.exited);
    const std::size_t used = std::min<std::size_t>(slot.record.journal_bytes, slot.record.journal.size());
    std::memset(start, 0, static_cast<std::size_t>(slot.record.journal.data() + used - start));
    slot.process = 0;
  }

  void add_gaps(Experiment& experiment) const {
    if (channel_.turned_away > 0)
      experiment.not_covered.push_back(text("{} went unwatched, since {} were running already.",
                                            counted(channel_.turned_away, "process", "processes"),
                                            channel_.slots.size()));
    if (!settings_.guards) experiment.not_covered.emplace_back("Guard zones were off.");
    if (!settings_.bounds && experiment.measurements["launches"] > 0)
      experiment.not_covered.emplace_back(
          "Reads, far writes, misaligned accesses, and local and private memory need --bounds.");
  }

  const WatchSettings& settings_;
  os::SharedMemory memory_{sizeof(channel::Channel)};
  channel::Channel& channel_ = *static_cast<channel::Channel*>(memory_.data());
  std::optional<BoundsService> bounds_;
  std::optional<os::TemporaryFolder> folder_;
  std::array<Process, std::tuple_size_v<decltype(channel::Channel::slots)>> processes_;
  std::optional<double> interrupted_at_;
  std::optional<double> ended_at_;

  Tally tally_;
};

}  // namespace

Watched watch_program(const WatchSettings& settings) { return Supervisor(settings).run(); }

}  // namespace cldiag
