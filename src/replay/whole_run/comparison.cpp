// Wrong results of a run that ends well: a launch that differs between devices, a transfer that differs from the
// host's model, and data that is right only if each command is waited for.
#include <CL/cl.h>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/child/playback.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/whole_run/examination.hpp"

namespace cldiag::replay {
namespace {

class Comparison {
 public:
  Comparison(Examiner& examiner, const std::vector<Playback>& sound)
      : examiner_(examiner), recording_(examiner.recording), sound_(sound), leader_(sound.front().device) {}

  void run() {
    const std::uint64_t launches = recording::count_calls(recording_.calls).launches;
    std::uint64_t uncompared = launches;
    for (const Playback& other : std::span(sound_).subspan(1))
      uncompared = std::min(uncompared, compare_with(other.device, RunMode::stepwise).value_or(launches));
    const auto has_source = [](const auto& entry) { return !entry.second.units.empty(); };
    if (uncompared > 0 && std::ranges::all_of(recording_.programs, has_source)) {
      uncompared = std::min(uncompared, compare_with(leader_, RunMode::stepwise_unoptimised).value_or(launches));
      if (sound_.size() == 1) suggest_second_opinion();
    }
    examiner_.found.measurements["launches_compared"] = static_cast<double>(launches - uncompared);
    if (uncompared > 0)
      examiner_.found.notes.push_back(text("{} of {} could not be compared with a second result.",
                                           count_text(uncompared), counted(launches, "launch", "launches")));
    for (const Playback& run : sound_) look_for_stale_data(run);
  }

 private:
  void suggest_second_opinion() {
    const std::string other = second_opinion({sound_.front()});
    examiner_.found.notes.push_back(
        text("Only one driver ran it, so its launches were compared with its own results without the optimiser.{}",
             examiner_.settings.devices_chosen ? " For a second opinion, leave out --device."
             : other.empty() || examiner_.settings.devices.size() > 1
                 ? ""
                 : text(" For a free second opinion, install {}.", other)));
  }

  const std::optional<protocol::KernelDescription>& description(std::uint64_t source, const std::string& name) {
    const auto [entry, is_new] = descriptions_.try_emplace({source, name});
    if (is_new)
      entry->second = describe_kernel(optional_clang(), {.program = recording_.programs.at(source), .kernel = name});
    return entry->second;
  }

  std::vector<Fields> launched_kernels() const {
    std::set<std::pair<std::uint64_t, std::string>> names;
    std::vector<Fields> kernels;
    recording::walk(recording_.calls, [&](const Call& call, const recording::Objects& objects) {
      if (!call.is_launch()) return true;
      const recording::Object& kernel = objects[call[Key::kernel]];
      const auto [name, is_new] = names.emplace(kernel.owner->creation[Key::source], kernel.creation.text(Key::name));
      if (is_new) kernels.push_back(Fields().set(Key::source, name->first).set_text(Key::name, name->second));
      return true;
    });
    return kernels;
  }

  std::string types_of(std::span<const Fields> kernels) {
    std::string lines;
    for (Fields kernel : kernels) {
      const auto& described = description(kernel[Key::source], std::string(kernel.text(Key::name)));
      for (std::size_t i = 0; described && i < described->parameters.size(); ++i) {
        const std::string element(trim(replaced(described->parameters[i].type_name, "*", "")));
        lines += kernel.set(Key::index, i).set_text(Key::text, element).line(playback::type) + "\n";
      }
    }
    return lines;
  }

  /// Both devices play the recording as it is, so a launch that fails here needs the two together, or no optimiser.
  Playback play_around_failures(PlaybackPlan& plan) {
    constexpr int most_left_out = 6;
    Playback run = examiner_.play(plan);
    for (int left_out = 0; run.failed() && run.outcome != Outcome::hang && left_out < most_left_out; ++left_out) {
      std::string line;
      recording::walk(recording_.calls, [&](const Call& call, const recording::Objects& objects) {
        if (call[Key::call] != run.position) return true;
        if (const recording::Object* kernel = call.is_launch() ? &objects[call[Key::kernel]] : nullptr)
          line = Fields()
                     .set(Key::source, kernel->owner->creation[Key::source])
                     .set_text(Key::name, std::string(kernel->creation.text(Key::name)))
                     .line(playback::left_out) +
                 "\n";
        return false;
      });
      if (line.empty() || contains(plan.types, line)) break;
      examiner_.add_row(run, "");
      plan.types += line;
      run = examiner_.play(plan);
    }
    return run;
  }

  /// Returns how many launches it could not compare; nothing if it did not get to the end.
  std::optional<std::uint64_t> compare_with(const Device& second, RunMode mode) {
    // Without the optimiser, a kernel can take many times as long.
    PlaybackPlan plan{leader_, mode, 10 * sound_.front().seconds + 10 * sound_.back().seconds, second};
    const auto add_types = [&](std::span<const Fields> kernels) {
      plan.types += types_of(kernels);
      plan.tolerance = examiner_.settings.tolerance;
    };
    // Asking Clang for the types of all kernels can take longer than a first run that finds those which differ.
    constexpr double seconds_to_describe = 0.3;
    const std::vector<Fields> all = launched_kernels();
    if (seconds_to_describe * static_cast<double>(all.size()) < plan.timeout / 10) add_types(all);
    Playback run = play_around_failures(plan);
    const bool is_exact = run.all(playback::kernel).empty();
    if (!is_exact && !plan.tolerance) {
      add_types(run.all(playback::kernel));
      run = examiner_.play(plan);
    }
    const std::span<const Fields> launches = run.all(playback::launch);
    const std::span<const Fields> missed = run.all(playback::uncompared);
    const std::string against = mode == RunMode::stepwise ? second.id : "itself";
    Place first;
    if (!launches.empty()) examiner_.place(launches.front()[Key::call], first);
    Lines details{launches.empty()
                      ? text("no launch differs from {}{}", against, is_exact ? " in any byte" : "")
                      : text("launch {} is the first to differ from {}", first.launch.value_or(0), against)};
    if (!missed.empty()) {
      const std::string_view why = missed.front().text(Key::text);
      details.push_back(text("{} did not run there{}", counted(missed.front()[Key::size], "launch", "launches"),
                             why.empty() ? "" : text(" ({})", why)));
    }
    if (!run.all(playback::transfer).empty()) details.emplace_back("a transfer is wrong");
    examiner_.add_row(run, join(details, "; "), !launches.empty() || !run.all(playback::transfer).empty());
    for (const Fields& transfer : run.all(playback::transfer))
      add_transfer(transfer, transfer.has(Key::index) ? second : leader_);
    for (const Fields& launch : launches) add_launch(run, launch[Key::call], second);
    if (run.outcome != Outcome::ok) return std::nullopt;
    stepwise_.try_emplace(leader_.id, run);
    if (is_exact && missed.empty()) stepwise_.try_emplace(second.id, run);
    return missed.empty() ? 0 : missed.front()[Key::size];
  }

  bool is_known(std::uint64_t call) const {
    return std::ranges::find(examiner_.found.anomalies, call, &Anomaly::call) != examiner_.found.anomalies.end();
  }

  void add_launch(const Playback& run, std::uint64_t call, const Device& second) {
    if (is_known(call)) return;
    const std::string introduction = text("This is {}. The devices had equal inputs.", examiner_.call_text(call));
    std::optional<Capture> capture = run.capture_of(call);
    if (capture && examiner_.add_launch(call, std::move(*capture), introduction)) return;
    Finding finding{
        Cause::unknown,
        Confidence::possible,
        {text("From equal inputs, {} gives different results on {} and {}.", examiner_.call_text(call),
              device_label(leader_), second.id == leader_.id ? "without the optimiser" : device_label(second)),
         capture ? "Alone, it gives the same. So a program-scope variable or chance has a part in it."
                 : "It was not examined alone, since a capture cannot hold it or eight kernels differ before it."},
        {},
        {"Mend the earlier findings, or replay it with a higher --repeat."}};
    examiner_.place(call, finding.place);
    examiner_.found.anomalies.push_back(
        {call, result_of(std::move(finding), leader_, Outcome::silent, "different results")});
  }

  /// A kernel that writes outside its arguments changes memory behind the model's back.
  void add_wrong_data(std::uint64_t call, Finding finding, SequenceFailure failure, const Difference& difference) {
    if (examiner_.has_program_fault || is_known(call)) return;
    if (!examiner_.unchecked.empty()) {
      finding.cause = Cause::unknown;
      finding.confidence = Confidence::possible;
      finding.evidence.push_back(text("The checks could not clear the program: {}.", examiner_.unchecked));
      finding.advice = {"Replay it where the checks cover all kernels, or run the program under Oclgrind."};
    } else if (finding.cause == Cause::driver_defect) {
      finding.evidence.emplace_back("The checks found no fault in the program's calls or kernels.");
    }
    examiner_.place(call, finding.place);
    finding.place.offset = finding.place.index = difference.element;
    Result result = result_of(std::move(finding), failure.run.device, Outcome::silent, "wrong results");
    result.repeats = failure.rate;
    if (result.replay) result.replay->difference = difference;
    examiner_.found.anomalies.push_back({call, std::move(result), {}, std::move(failure)});
  }

  static Difference byte_difference(std::string name, std::uint64_t offset, std::string_view expected,
                                    std::string_view actual, std::uint64_t count) {
    return {0,
            std::move(name),
            static_cast<std::int64_t>(offset),
            capture::scalar_text({}, expected, 0),
            capture::scalar_text({}, actual, 0),
            count,
            true};
  }

  /// Of all of the object that the command writes, which unlike its root is sure to exist then.
  std::optional<Call> read_after(std::uint64_t number) const {
    std::optional<Call> read;
    recording::walk(recording_.calls, [&](const Call& call, const recording::Objects& objects) {
      if (call[Key::call] != number) return true;
      if (!objects.written_by(call)) return false;
      const recording::Object& object = call.is_unmap()
                                            ? *objects[call[Key::mapping]].owner
                                            : objects[call[call.has(Key::target) ? Key::target : Key::memory]];
      const bool is_image = object.type == recording::Object::Type::image;
      read = Call(is_image                                        ? Function::clEnqueueReadImage
                  : object.type == recording::Object::Type::block ? Function::clEnqueueSVMMemcpy
                                                                  : Function::clEnqueueReadBuffer);
      read->set(Key::queue, call[Key::queue]).set(Key::memory, object.id).set(Key::blocking, CL_TRUE);
      is_image ? read->set_list(Key::region, object.image_region()) : read->set(Key::size, object.bytes());
      return false;
    });
    return read;
  }

  void add_transfer(const Fields& transfer, const Device& device) {
    const std::uint64_t call = transfer[Key::call];
    const recording::DataStore& data = *recording_.data;
    const Difference difference = byte_difference(
        transfer.has(Key::memory) ? text("object {}", transfer[Key::memory]) : "the data that the host gets",
        transfer[Key::offset], data.get(transfer.text(Key::got)), data.get(transfer.text(Key::data)),
        transfer[Key::size]);
    Finding finding{Cause::driver_defect,
                    Confidence::likely,
                    {text("On {}, after {}, byte {} of {} is {}, not {} ({} in all).", device_label(device),
                          examiner_.call_text(call), difference.element, difference.name, difference.actual,
                          difference.expected, counted(difference.count, "byte differs", "bytes differ")),
                     "The specification defines that command's result exactly, and the host's own model gives it."}};
    add_wrong_data(call, std::move(finding), {{{.device = device}}, {1, 1}, read_after(call)}, difference);
  }

  /// Why a kernel up to this call may give other results each time; empty if none can.
  std::string source_of_chance(std::uint64_t last_call) {
    std::string why;
    recording::walk(recording_.calls, [&](const Call& call, const recording::Objects& objects) {
      if (!call.is_launch()) return call[Key::call] != last_call;
      const recording::Object& kernel = objects[call[Key::kernel]];
      const std::string name(kernel.creation.text(Key::name));
      const auto& described = description(kernel.owner->creation[Key::source], name);
      if (!described) why = text("cldiag could not read kernel '{}'", name);
      for (const Hazard hazard :
           {Hazard::atomic_order, Hazard::shared_flag, Hazard::address, Hazard::unset_part, Hazard::fourth_lane}) {
        if (described && described->hazards.contains(hazard)) why = text("kernel '{}' has {}", name, name_of(hazard));
      }
      return why.empty();
    });
    return why;
  }

  /// Both runs give new memory zeros, so that bytes which nothing has written are equal too.
  void look_for_stale_data(const Playback& as_recorded) {
    const Device& device = as_recorded.device;
    if (!stepwise_.contains(device.id)) {
      const Playback& alone = stepwise_[device.id] =
          examiner_.play({device, RunMode::stepwise, 10 * as_recorded.seconds});
      if (alone.outcome != Outcome::ok || sound_.size() == 1) examiner_.add_row(alone, "it ran alone");
      for (const Fields& transfer : alone.all(playback::transfer)) add_transfer(transfer, device);
    }
    const Playback& stepwise = stepwise_.at(device.id);
    const auto is_here = [&](const Anomaly& anomaly) { return anomaly.sequence && anomaly.result.device == device.id; };
    if (stepwise.outcome != Outcome::ok || first_other_data(as_recorded, stepwise) == 0 ||
        examiner_.has_program_fault || std::ranges::any_of(examiner_.found.anomalies, is_here))
      return;
    PlaybackPlan plan{device, RunMode::recorded_zero_fill, 10 * as_recorded.seconds};
    const Playback filled = examiner_.play(plan);
    plan.keep = filled.outcome == Outcome::ok ? first_other_data(filled, stepwise) : 0;
    if (plan.keep == 0) return examiner_.add_row(filled, "the host gets the same data as command by command");
    confirm_stale_data(plan, stepwise);
  }

  void confirm_stale_data(const PlaybackPlan& plan, const Playback& stepwise) {
    const std::uint64_t call = plan.keep;
    const Playback again =
        examiner_.play({.device = plan.device, .mode = RunMode::stepwise, .timeout = plan.timeout, .keep = call});
    const std::optional<std::string> right = again.data_of(call);
    const std::string chance =
        first_other_data(again, stepwise) != 0 ? "its results change from run to run" : source_of_chance(call);
    if (!right || !chance.empty())
      return examiner_.found.notes.push_back(
          text("On {}, {}, gives other data when each command is waited for. That is no finding, since {}.",
               device_label(plan.device), examiner_.call_text(call), right ? chance : "it could not be repeated"));
    SequenceFailure failure{{}, {1, 1}};
    std::optional<std::string> wrong;
    for (; failure.rate.runs < std::max(examiner_.settings.runs, 2); ++failure.rate.runs) {
      const Playback run = examiner_.play(plan);
      const std::optional<std::string> data = run.data_of(call);
      const bool differs = data && data != right;
      examiner_.add_row(run, differs ? text("call {} gives other data than command by command", call) : "", differs);
      if (!differs) continue;
      ++failure.rate.same;
      failure.run = run;
      wrong = data;
    }
    if (!wrong)
      return examiner_.found.notes.push_back(
          text("On {}, {}, gave other data than command by command in one run of {}. Replay it with a higher --repeat.",
               device_label(plan.device), examiner_.call_text(call), failure.rate.runs));
    const auto [first, count] = capture::compare({}, *right, *wrong, 0);
    const Difference difference =
        byte_difference("the data that the host gets", first, right->substr(first, 1), wrong->substr(first, 1), count);
    Finding finding{
        Cause::driver_defect,
        Confidence::likely,
        {text("On {}, {}, gives wrong data in {} of {}: byte {} is {}, not {} ({} in all).", device_label(plan.device),
              examiner_.call_text(call), failure.rate.same, counted(failure.rate.runs, "run"), first, difference.actual,
              difference.expected, counted(count, "byte differs", "bytes differ")),
         "The same device gives the right data if each command is waited for and read back."}};
    add_wrong_data(call, std::move(finding), std::move(failure), difference);
  }

  Examiner& examiner_;
  const Recording& recording_;
  const std::vector<Playback>& sound_;
  Device leader_;
  std::map<std::string, Playback> stepwise_;  ///< For each device, one whose launches give that device's results.
  std::map<std::pair<std::uint64_t, std::string>, std::optional<protocol::KernelDescription>> descriptions_;
};

}  // namespace

void compare_commands(Examiner& examiner, const std::vector<Playback>& sound) { Comparison(examiner, sound).run(); }

}  // namespace cldiag::replay
