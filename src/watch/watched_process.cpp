#include "watch/watched_process.hpp"

#include <utility>

#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "watch/build_errors.hpp"
#include "watch/compiling.hpp"
#include "watch/launches.hpp"

namespace cldiag {
namespace {

constexpr double seconds_before_hang_note = 10;
constexpr double least_seconds_of_compiling = 30;
constexpr double seconds_before_build_note = 5;
constexpr double seconds_between_build_notes = 15;

}  // namespace

void WatchedProcess::update(double elapsed, bool announce_hang) {
  const bool stalled = slot_.stalled_at == slot_.progress;
  log_.drain(slot_.journal);
  const bool moved = std::exchange(progress_, slot_.progress) != slot_.progress;
  const bool building = slot_.building > 0;
  // The layer has seen up to half a second of it by the time it says so.
  silence_ = stalled && !moved && !building && slot_.stop == protocol::Stop::no && log_.latest_stall()
                 ? std::max(silence_, 0.25) + elapsed
                 : 0;
  if (silence_ == 0 && sampled_at_) {
    sampled_at_.reset();
    compiled_until_ = 0;
    slot_.sample.count = 0;
  }
  if (announce_hang && !hang_announced_ && silence_ >= seconds_before_hang_note && is_hung(seconds_before_hang_note)) {
    hang_announced_ = true;
    log::note(text("nothing has moved for {}: {} The program goes on, and Ctrl-C ends it with a report.",
                   duration_text(silence_), describe_stall(*log_.latest_stall(), slot_)));
  }
  building_ = building && !moved ? building_ + elapsed : 0;
  if (building_ == 0) next_build_note_ = seconds_before_build_note;
  if (building_ < next_build_note_) return;
  next_build_note_ += seconds_between_build_notes;
  const std::string kernel = slot_.building_kernel.get();
  log::note(text("still building the checked form of {}, after {}.",
                 kernel.empty() ? "a program" : text("kernel '{}'", kernel), duration_text(building_)));
}

bool WatchedProcess::is_compiling() const {
  return log_.latest_stall() && (compiles(log_.latest_stall()->function) || is_in_compiler(slot_.sample.stack()));
}

bool WatchedProcess::is_hung(double timeout) {
  constexpr double patience = 1;
  if (sampled_at_ && slot_.sampling.answered != slot_.sampling.asked && silence_ < *sampled_at_ + patience)
    return false;
  const bool compiling = is_compiling();
  if (compiling) compiled_until_ = silence_;
  const double limit = compiling ? std::max(least_seconds_of_compiling, 10 * timeout) : compiled_until_ + timeout;
  if (sampled_at_ >= limit) return true;
  // The early samples tell when a compilation has ended, so that the kernel's own time can be counted from there.
  const double interval = std::min(timeout / 2, 1.0);
  const double next = !sampled_at_ ? interval : compiling ? std::min(*sampled_at_ + interval, limit) : limit;
  if (silence_ >= next) {
    sampled_at_ = silence_;
    ++slot_.sampling.asked;
  }
  return false;
}

Ending WatchedProcess::ending(const std::optional<os::Exit>& exit, bool interrupted) {
  const bool cut_short = silence_ > 0 && slot_.progress == progress_ && slot_.crash.signal == 0 && slot_.exited == 0 &&
                         (!is_compiling() || silence_ >= least_seconds_of_compiling);
  return {exit, cut_short ? std::optional(silence_) : std::nullopt, interrupted && slot_.exited == 0,
          killed_at ||
              (hang_announced_ && silence_ >= seconds_before_hang_note && is_one_launch(slot_.launches.pending()))};
}

std::pair<Watched, Lines> WatchedProcess::read(const Ending& ending, const protocol::Channel& channel,
                                               SourceTree& sources, Declarations& declarations,
                                               DeferredAnalysis& deferred) {
  log_.drain(slot_.journal);
  ProgramFiles programs(channel, slot_);
  log_.amend_refusals([&](protocol::BrokenRule& refusal) { locate_build_error(refusal, programs, sources, ""); });
  log_.amend([&](protocol::Event& event) { declarations.complete(event, programs); });
  Watched watched = read_slot(slot_, channel.options.launch_limit, log_, ending,
                              [&](Launch& launch) { declarations.complete(launch, programs); });
  std::map<std::uint64_t, std::uint64_t> program_of_launch;
  for (const protocol::Event& event : log_.events()) {
    const auto* fault = std::get_if<protocol::KernelFault>(&event.body);
    if (fault != nullptr && fault->launch) program_of_launch[fault->launch->number] = fault->launch->program_number;
  }
  for (std::vector<Fact>* facts : {&watched.experiment.evidence.facts, &watched.remarks}) {
    for (Fact& fact : *facts)
      sources.locate(fact.place,
                     fact.place.line ? programs.find(program_of_launch[fact.place.launch.value_or(0)]).get() : nullptr,
                     watched.process.command);
  }
  Lines questions = deferred.gather(programs, slot_, log_, watched.experiment);
  return {std::move(watched), std::move(questions)};
}

void WatchedProcess::free_slot(const protocol::Channel& channel) {
  ProgramFiles(channel, slot_).remove_all();
  slot_.clear();
}

}  // namespace cldiag
