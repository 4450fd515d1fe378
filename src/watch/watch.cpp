#include "cldiag/watch/watch.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/debugging.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/user_program.hpp"
#include "cldiag/protocol/codec.hpp"
#include "cldiag/supervise/output_tail.hpp"
#include "watch/binary_store.hpp"
#include "watch/builders.hpp"
#include "watch/coverage.hpp"
#include "watch/describe/stacks.hpp"
#include "watch/snapshots.hpp"
#include "watch/stopping.hpp"
#include "watch/tally.hpp"
#include "watch/watched_process.hpp"
#include "watch/worker.hpp"

namespace cldiag {
namespace {

class Supervisor {
 public:
  explicit Supervisor(const WatchSettings& settings) : settings_(settings) {
    const std::string patterns = join(settings.kernels, "\n");
    if (patterns.size() >= channel_.options.kernel_patterns.bytes.size())
      throw Refusal("the patterns of --kernel are too long together");
    channel_.version = protocol::version;
    channel_.supervisor = os::process_id();
    channel_.options = {settings.synchronous, settings.guards, settings.checks, settings.build_limit};
    channel_.options.kernel_patterns.set(patterns);
    channel_.options.watchdog = settings.watchdog;
    channel_.options.launch_limit = settings.launch_limit;
    // Those who switch the guard zones off want the driver to see the program's own calls.
    channel_.options.times_launches = settings.launch_limit || (settings.guards && settings.host_sites);
    channel_.options.remarks_on_arithmetic = settings.remarks_on_arithmetic;
    channel_.options.breaks = settings.breaks;
    channel_.options.has_timeout = settings.timeout.has_value();
    channel_.options.host_sites = settings.host_sites;
    channel_.options.foreign_modules = settings.foreign_modules;
    channel_.options.capture = snapshots_.options();
    channel_.options.recording.limit = settings.recording.limit;
    channel_.options.recording.folder.set(settings.recording.folder);
    try {
      channel_.options.folder.set(folder_.emplace().path());
    } catch (const std::runtime_error&) {
      if (settings.checks.any()) throw;  // Plain `watch` only loses the programs' sources.
    }
    channel_.options.binary_store.set(open_binary_store());
    worker_.emplace(channel_, memory_.name(), tree_);
    if (settings.checks.any()) builders_.emplace(channel_, memory_.name(), tree_);
  }

  WatchedRun run() {
    os::UserProgram program(settings_.command, attachment_, tree_);
    OutputTail output(6);
    const double began = now_seconds();
    AwakeTimer timer;
    for (bool running = true; running;) {
      output.add(program.relay(0.02));
      const double now = now_seconds();
      const double elapsed = timer.lap();
      if (program.take_interrupt()) interrupted_at_ = now;
      if (interrupted_at_) declarations_.hurry();
      worker_->look_after(elapsed);
      if (builders_) builders_->look_after(elapsed);
      const std::map<std::int64_t, os::Exit> ended = tree_.reap();
      if (const auto own = ended.find(program.id()); own != ended.end()) {
        exit_ = own->second;
        program.forget();
      }
      const bool any_alive = look_at_processes(ended, elapsed, program.id());
      const bool given_up = ended_at_ && now - *ended_at_ > 5;
      running = (!exit_ || any_alive) && !given_up;
      if (exit_ && any_alive && interrupted_at_) end_program();
      if (given_up) log::note("the program is stuck in the driver and cannot be killed, so it is left behind");
    }
    for (auto& [index, process] : processes_) finish(process, std::nullopt, false);
    for (int blocks = 0; blocks < 64; ++blocks) output.add(program.relay(0));
    return result(now_seconds() - began, output);
  }

 private:
  std::pair<Watched, Lines> read(WatchedProcess& process, const Ending& ending, DeferredAnalysis& deferred) {
    std::pair<Watched, Lines> known = process.read(ending, channel_, sources_, declarations_, deferred);
    Evidence& evidence = known.first.experiment.evidence;
    evidence.with_sync = settings_.synchronous;
    evidence.with_guards = settings_.guards;
    evidence.with_bounds = settings_.checks.bounds;
    evidence.with_all_checks = settings_.checks.all();
    return known;
  }

  void finish(WatchedProcess& process, const std::optional<os::Exit>& exit, bool interrupted) {
    auto [watched, questions] = read(process, process.ending(exit, interrupted), deferred_);
    process.free_slot(channel_);
    const std::int64_t id = watched.process.id;
    tally_.add(std::move(watched), questions);
    snapshots_.sift(id, tally_.reported_process());
  }

  void answer_breakpoint(WatchedProcess& process, protocol::Slot& slot) {
    const std::uint32_t ticket = slot.stopping.asked;
    if (slot.stopping.answered == ticket) return;
    if (!stopped_) {
      DeferredAnalysis deferred(ask_);
      std::vector<Watched> so_far{read(process, {}, deferred).first};
      deferred.settle(10, so_far);
      slot.stop = stop_for(findings_of(so_far.front(), settings_.suppressions));
      stopped_ = slot.stop != protocol::Stop::no;
    }
    slot.stopping.answered = ticket;
  }

  /// A test runner goes on with its other tests.
  void end_hung_process(WatchedProcess& process, std::int64_t id, std::int64_t program) {
    if (!process.killed_at && (id == program || !tree_.kill_one(id))) end_program();
    ended_a_process_ = true;
    const double killed_at = process.killed_at.value_or(now_seconds());
    process.killed_at = killed_at;
    if (now_seconds() - killed_at > 5) end_program();
  }

  void end_program() {
    if (ended_at_) return;
    ended_at_ = now_seconds();
    tree_.kill_all();
  }

  /// Python, for one, only notes a Ctrl-C, and never gets back from the driver to act on it.
  bool ignores_interrupt(const WatchedProcess& process, const protocol::Slot& slot) const {
    if (!interrupted_at_ || os::is_debugged(slot.process)) return false;
    const double since = now_seconds() - *interrupted_at_;
    return (since > 0.5 && slot.building > 0 && since < 1.5) ||
           (since > 1 && process.silence() > 0 && since < process.silence() + 1);
  }

  bool look_at_processes(const std::map<std::int64_t, os::Exit>& ended, double elapsed, std::int64_t program) {
    for (std::size_t i = 0; i < channel_.slots.size(); ++i) {
      protocol::Slot& slot = channel_.slots.at(i);
      if (slot.process == 0 && !processes_.contains(i)) continue;
      WatchedProcess& process = processes_.try_emplace(i, slot).first->second;
      const auto exit = ended.find(slot.process);
      if (exit != ended.end() || !os::process_exists(slot.process)) {
        // A child of cldiag that has just ended is reaped in the next round, with its status.
        if (exit == ended.end() && tree_.awaits_reaping(slot.process)) continue;
        // A process that cldiag ended for another's hang did not crash.
        finish(process,
               exit != ended.end() && !ended_at_ && !process.killed_at ? std::optional(exit->second) : std::nullopt,
               interrupted_at_.has_value());
        processes_.erase(i);
        continue;
      }
      process.update(elapsed, !settings_.timeout);
      answer_breakpoint(process, slot);
      if (interrupted_at_ && slot.stop == protocol::Stop::wait_for_debugger) slot.stop = protocol::Stop::if_debugged;
      if (ignores_interrupt(process, slot)) end_program();
      if (settings_.timeout && process.is_hung(*settings_.timeout)) end_hung_process(process, slot.process, program);
    }
    return !processes_.empty();
  }

  WatchedRun result(double seconds, OutputTail& output) {
    WatchedRun run = tally_.total();
    deferred_.settle(interrupted_at_ ? 0.3 : 10, run.processes);
    run.exit = exit_.value_or(os::Exit{});
    run.ended_by_cldiag = ended_at_ || ended_a_process_;
    for (Watched& one : run.processes) {
      for (Fact& fact : one.experiment.evidence.facts) {
        if (!fact.place.line) sources_.locate(fact.place, nullptr, one.process.command);
      }
      // All processes write to one stream, so a driver's last words could be those of any that failed.
      if (one.experiment.evidence.failed() && tally_.failures() == 1) one.experiment.evidence.output = output.lines();
    }
    Watched& watched = run.processes.front();
    Experiment& experiment = watched.experiment;
    experiment.seconds = seconds;
    append(experiment.notes, sources_.notes());
    experiment.interrupted = interrupted_at_ && (ended_at_ || run.exit.kind == os::Exit::Kind::interrupt);
    const Lines escapes = attachment_.escapes();
    append(experiment.not_covered, escapes);
    watched.unseen_work = watched.unseen_work || channel_.turned_away > 0 || !escapes.empty();
    if (!ended_at_ && tree_.has_live_members())
      experiment.not_covered.emplace_back(
          "Processes of the program were still running at its end, and what they do later is not watched.");
    if (channel_.turned_away > 0) {
      experiment.not_covered.push_back(text("cldiag did not watch {}, since {} were running already.",
                                            counted(channel_.turned_away, "process", "processes"),
                                            protocol::Channel::most_processes));
    }
    add_coverage(settings_, experiment);
    snapshots_.pick(run);
    return run;
  }

  const WatchSettings& settings_;
  Snapshots snapshots_{settings_};
  os::SharedMemory memory_{sizeof(protocol::Channel)};
  protocol::Channel& channel_ = *static_cast<protocol::Channel*>(memory_.data());
  std::optional<os::TemporaryFolder> folder_;
  os::Attachment attachment_{memory_.name()};
  os::ProcessTree tree_;
  std::optional<Worker> worker_;
  std::optional<Builders> builders_;
  const AskWorker ask_ = [this](const protocol::Request& request) { return worker_->ask(request); };
  Declarations declarations_{ask_};
  DeferredAnalysis deferred_{ask_};
  std::map<std::size_t, WatchedProcess> processes_;  ///< By slot.
  std::optional<os::Exit> exit_;
  std::optional<double> interrupted_at_;
  std::optional<double> ended_at_;
  bool ended_a_process_ = false;
  bool stopped_ = false;  ///< By --break.
  SourceTree sources_{"."};
  Tally tally_{settings_.suppressions};
};

}  // namespace

std::string site_name(const protocol::Stack& stack) { return site_of(stack); }

WatchedRun watch_program(const WatchSettings& settings) { return Supervisor(settings).run(); }

}  // namespace cldiag
