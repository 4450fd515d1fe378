#include "replay/whole_run/playback.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/child/playback.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/verdict.hpp"
#include "replay/player_child.hpp"

namespace cldiag::replay {
namespace {

void read_results(Playback& run) {
  Lines lines =
      split(os::read_file(text("{}/{}", run.work->path(), playback::results_file), npos / 2).value_or(""), '\n');
  lines.pop_back();
  for (const std::string& line : lines) {
    const std::string word = line.substr(0, line.find(' '));
    Fields fields = Fields::parse(line.substr(word.size()));
    if (word == playback::received) {
      run.received[fields[Key::call]] = fields.text(Key::got);
    } else {
      run.lines[word].push_back(std::move(fields));
    }
  }
}

/// Why what happened says nothing of the driver; empty if it does.
std::string reason_to_skip(const PlayerEnd& end, const Playback& run) {
  const Evidence& evidence = run.evidence;
  if (end.child.interrupted) return "interrupted";
  if (!end.experiment.skipped.empty()) return end.experiment.skipped;
  if (!run.failed()) return "";
  if (end.stage != "running")
    return "the driver did not start: " + (evidence.wrong_result.empty() ? run.symptom : evidence.wrong_result);
  if (evidence.crash && evidence.crash->signal == "SIGKILL") return "it was killed, perhaps for want of memory";
  if (evidence.crash && !evidence.output.empty() && evidence.output.back().starts_with("cldiag: "))
    return evidence.output.back();
  if (evidence.errors.empty()) return "";
  const CallError& error = evidence.errors.front();
  const bool is_late = uses_queue(kind_of(from_name<Function>(error.call).value_or(Function::none))) &&
                       is_late_error(error.code.value_or(0));
  const std::string log = join(end.experiment.notes, " ");
  return is_late ? "" : text("it refuses call {}: {}{}", run.position, run.symptom, log.empty() ? "" : ", with " + log);
}

}  // namespace

std::span<const Fields> Playback::all(std::string_view word) const {
  const auto found = lines.find(word);
  return found != lines.end() ? std::span(found->second) : std::span<const Fields>();
}

std::optional<std::string> Playback::data_of(std::uint64_t call) const {
  return work ? os::read_file(text("{}/{}{}", work->path(), playback::data_prefix, call), npos / 2) : std::nullopt;
}

std::optional<Capture> Playback::capture_of(std::uint64_t call) const try {
  if (!work) return std::nullopt;
  return recording::load_launch(text("{}/{}{}", work->path(), playback::capture_prefix, call));
} catch (const Refusal&) {
  return std::nullopt;
}

std::string Playback::signature() const {
  if (evidence.crash) return evidence.crash->signal;
  if (!evidence.errors.empty()) return text("{}", evidence.errors.front().code.value_or(0));
  return evidence.hang ? "hang" : "";
}

bool is_origin(const Recording& recording, const Device& device) {
  return device.platform == recording.origin.platform && device.name == recording.origin.device;
}

PlaybackRunner::PlaybackRunner(const Recording& recording, std::string cache)
    : recording_(recording), cache_(std::move(cache)) {
  recording::save_copy(recording, copy_.path());
}

Playback PlaybackRunner::run(const PlaybackPlan& plan) const {
  Playback run{{plan.device, plan.mode, Outcome::skipped}};
  const auto is_for_one_device = [](const auto& entry) { return entry.second.inputs().empty(); };
  if (!is_origin(recording_, plan.device) && std::ranges::any_of(recording_.programs, is_for_one_device)) {
    run.symptom = run.unchecked = "it has a binary that was made for another device";
    return run;
  }
  run.work = std::make_shared<os::TemporaryFolder>();
  const bool is_stepwise = plan.mode == RunMode::stepwise || plan.mode == RunMode::stepwise_unoptimised;
  const bool has_includes =
      std::ranges::any_of(recording_.programs, [](const auto& entry) { return !entry.second.headers.empty(); });
  ChildTask task =
      player_task(is_stepwise ? "play-stepwise" : "play", run, plan.timeout, cache_, run.work->path(), has_includes);
  task.request["folder"] = copy_.path();
  // Without its cache, llvmpipe compiles a kernel at every launch. That cache does not notice included files,
  // and an exit waits for its thread, which can hide a crash of the compiler there.
  if (!has_includes && !cache_.empty() && !recording_.exits_at_once) {
    task.environment["MESA_SHADER_CACHE_DISABLE"] = "false";
    task.environment["MESA_SHADER_CACHE_DIR"] = cache_;
  }
  if (plan.second) add_device(task, *plan.second, "second");
  if (plan.compile_seconds) task.request["compile-seconds"] = number_text(*plan.compile_seconds);
  if (plan.keep != 0) task.request["keep"] = std::to_string(plan.keep);
  if (plan.until != 0) task.request["until"] = std::to_string(plan.until);
  if (plan.tolerance) task.request["tolerance"] = number_text(*plan.tolerance);
  if (!plan.types.empty() || plan.tolerance)
    os::write_in_place(task.request["types"] = run.work->path() + "/types.txt", plan.types);
  Progress progress(text("{} {}", plan.device.id, name_of(plan.mode)));
  const double began = now_seconds();
  const PlayerEnd end = run_player(task, run, progress);
  run.seconds = now_seconds() - began;
  run.position = end.child.moment.position;
  if (std::string reason = reason_to_skip(end, run); !reason.empty()) {
    run.outcome = Outcome::skipped;
    run.symptom = std::move(reason);
  }
  if (!end.child.interrupted) read_checks(task, run);
  read_results(run);
  return run;
}

std::uint64_t first_other_data(const Playback& one, const Playback& other) {
  for (const auto& [call, hash] : one.received) {
    const auto same_call = other.received.find(call);
    if (same_call != other.received.end() && same_call->second != hash) return call;
  }
  return 0;
}

std::vector<Finding> program_faults(const Playback& checked) {
  std::vector<Finding> faults = faults_seen(checked);
  std::erase_if(faults, [](const Finding& fault) {
    // A recording that stops early, or has lost calls, keeps objects and commands that the program did not.
    return is_limit(fault.cause) || fault.cause == Cause::object_leak || fault.cause == Cause::queue_backlog;
  });
  return faults;
}

}  // namespace cldiag::replay
