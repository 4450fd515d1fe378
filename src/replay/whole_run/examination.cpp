#include "replay/whole_run/examination.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/whole_run/right_results.hpp"

namespace cldiag::replay {
namespace {

class WholeRun {
 public:
  WholeRun(const Recording& recording, const Settings& settings, Consent& consent)
      : examiner_(recording, settings, consent), recording_(recording), devices_(settings.devices) {
    recorded_.received = recorded_hashes(recording);
  }

  Examination run() {
    // What a CPU device shows tells what the run may do to a GPU.
    move_to_front(devices_, &Device::is_cpu);
    for (const Device& device : devices_) runs_.push_back(play_as_recorded(device));
    move_to_front(runs_, [](const auto& runs) { return !is_llvmpipe(runs.front().device.name); });
    move_to_front(runs_, [&](const auto& runs) { return is_origin(recording_, runs.front().device); });
    check();
    std::vector<Playback> each;
    std::vector<Playback> sound;
    for (const std::vector<Playback>& runs : runs_) {
      const auto failed = std::ranges::find_if(runs, &Playback::failed);
      each.push_back(failed != runs.end() ? *failed : runs.front());
      if (each.back().outcome == Outcome::ok) sound.push_back(each.back());
    }
    for (const std::vector<Playback>& runs : runs_) {
      if (std::ranges::any_of(runs, &Playback::failed)) add_failure(runs, each);
    }
    const bool has_failure = std::ranges::any_of(each, &Playback::failed);
    if (sound.size() > (has_failure ? 1U : 0U) && !(has_failure && examiner_.has_program_fault))
      compare_commands(examiner_, sound);
    for (const Playback& run : recording_.has_right_results ? sound : std::vector<Playback>())
      add_wrong_results(run, sound);
    conclude(each);
    return std::move(examiner_.found);
  }

 private:
  std::pair<std::size_t, std::size_t> same_results(const Playback& run) const {
    std::pair<std::size_t, std::size_t> counts;
    for (const auto& [call, hash] : recorded_.received) {
      const auto found = run.received.find(call);
      counts.first += found != run.received.end() && found->second == hash ? 1 : 0;
      counts.second += found != run.received.end() ? 1 : 0;
    }
    return counts;
  }

  /// A wait for many commands shows no progress, so the time that they take one by one is no hang.
  Playback play_patiently(const Device& device, double& timeout) {
    Playback run = examiner_.play({device, RunMode::as_recorded, timeout});
    if (run.outcome != Outcome::hang || timeout > 0) return run;
    const Playback stepwise = examiner_.play({device, RunMode::stepwise});
    timeout = stepwise.outcome == Outcome::ok ? 3 * stepwise.seconds : 0;
    return timeout > examiner_.settings.timeout ? examiner_.play({device, RunMode::as_recorded, timeout}) : run;
  }

  std::vector<Playback> play_as_recorded(const Device& device) {
    const bool has_origin =
        std::ranges::any_of(devices_, [&](const Device& one) { return is_origin(recording_, one); });
    std::vector<Playback> runs;
    for (double timeout = 0; std::ssize(runs) < examiner_.settings.runs;) {
      const Playback& run = runs.emplace_back(play_patiently(device, timeout));
      const auto [same, all] = same_results(run);
      examiner_.add_row(run, all == 0 ? "" : text("{} of {} as recorded", count_text(same), counted(all, "result")),
                        recording_.has_right_results && same < all && !run.failed());
      const bool is_in_doubt = is_origin(recording_, device) || !has_origin || runs.front().failed();
      if (run.outcome == Outcome::skipped || run.outcome == Outcome::hang || !is_in_doubt) break;
    }
    return runs;
  }

  void check() {
    for (const std::vector<Playback>& runs : runs_) {
      const Playback& plain = runs.front();
      if (plain.outcome == Outcome::skipped || examiner_.found.checker || examiner_.has_program_fault) continue;
      const double time = plain.outcome == Outcome::hang ? 0 : 10 * plain.seconds;
      const Playback checked = examiner_.play({plain.device, RunMode::recorded_checked, time});
      const std::vector<Finding> faults = program_faults(checked);
      Lines causes;
      for (const Finding& fault : faults) add_once(causes, std::string(name_of(fault.cause)));
      examiner_.add_row(checked,
                        !faults.empty()             ? listed(causes)
                        : checked.unchecked.empty() ? "no finding"
                                                    : "not all checked: " + checked.unchecked,
                        !faults.empty());
      for (const Finding& fault : faults) add_program_fault(fault, plain.device);
      if (!examiner_.unchecked.empty())
        examiner_.unchecked = checked.outcome == Outcome::skipped ? checked.symptom : checked.unchecked;
      if (checked.outcome == Outcome::ok && checked.unchecked.empty()) examiner_.found.checker = plain.device;
    }
  }

  /// The player's launches count without those that the driver had refused.
  std::uint64_t call_of_launch(std::uint64_t launch) const {
    for (const std::string& line : recording_.calls) {
      if (line.starts_with(name_of(Function::clEnqueueNDRangeKernel)) && --launch == 0)
        return Call::parse(line)[Key::call];
    }
    return 0;
  }

  void add_program_fault(Finding fault, const Device& device) {
    const std::uint64_t call = fault.place.launch ? call_of_launch(*fault.place.launch) : 0;
    examiner_.has_program_fault = true;
    examiner_.place(call, fault.place);
    if (call == 0)
      fault.advice.emplace_back("To see where the program makes those calls, run: cldiag watch -- PROGRAM");
    Result result{.device = device.id, .outcome = Outcome::silent, .owner = owner_of(fault.cause)};
    result.replay = {Blame::kernel, "The program is at fault."};
    result.findings = {std::move(fault)};
    examiner_.found.anomalies.push_back({call, std::move(result)});
  }

  void add_failure(const std::vector<Playback>& runs, const std::vector<Playback>& each) {
    if (!examiner_.has_program_fault) return examine_failure(examiner_, runs, each);
    const Playback& failed = *std::ranges::find_if(runs, &Playback::failed);
    Result& result = examiner_.found.anomalies.front().result;
    result.findings.front().evidence.push_back(
        text("Without the checks, {} gave {}.", device_label(failed.device), failed.symptom));
    if (result.outcome != Outcome::silent) return;
    result.outcome = failed.outcome;
    result.symptom = failed.symptom;
  }

  /// Someone may have edited the recording, so its results count only together with another run that gives them.
  void add_wrong_results(const Playback& run, const std::vector<Playback>& sound) {
    const std::uint64_t call = first_wrong_call(recording_, run);
    const auto is_here = [&](const Anomaly& one) { return one.result.device == run.device.id; };
    if (call == 0 || examiner_.has_program_fault) return;
    if (const auto known = std::ranges::find_if(examiner_.found.anomalies, is_here);
        known != examiner_.found.anomalies.end())
      return known->result.findings.front().evidence.push_back(
          text("The recording has the right results, unless it was edited, and {} does not give them.", run.device.id));
    const std::optional<Difference> difference =
        wrong_data(recording_, examiner_.runner(), run.device, call, examiner_.settings.timeout);
    const bool is_confirmed =
        std::ranges::any_of(sound, [&](const Playback& one) { return first_wrong_call(recording_, one) == 0; });
    Finding finding{
        examiner_.unchecked.empty() && (is_confirmed || sound.size() == 1) ? Cause::driver_defect : Cause::unknown,
        is_confirmed ? Confidence::likely : Confidence::possible,
        {failure_sentence(run, difference, {1, 1}),
         is_confirmed ? "The recording has the right results, and another device gives them."
                      : "The recording has the right results, unless it was edited. No device here gives them."}};
    if (finding.cause == Cause::unknown) finding.confidence = Confidence::possible;
    Result result = result_of(std::move(finding), run.device, Outcome::silent, "wrong results");
    if (result.replay) result.replay->difference = difference;
    examiner_.found.anomalies.push_back({call, std::move(result)});
  }

  void note_round_trip(const Playback& run) {
    Examination& found = examiner_.found;
    const auto [same, all] = same_results(run);
    found.measurements["results"] = static_cast<double>(all);
    found.measurements["same_results"] = static_cast<double>(same);
    const std::uint64_t call = first_other_data(run, recorded_);
    if (call == 0 || !found.anomalies.empty()) return;
    found.notes.push_back(text(
        "In the program, {}, gave other data than here. {}", examiner_.call_text(call),
        is_origin(recording_, run.device)
            ? "Bytes that nothing has written can cause that, and so can chance, a setting of the driver, or a write "
              "of the host to memory that it had not mapped."
            : "That was on another device, so rounding may be why. To tell, replay it where both drivers are "
              "installed."));
  }

  void conclude(const std::vector<Playback>& each) {
    Examination& found = examiner_.found;
    const bool has_origin = is_origin(recording_, each.front().device);
    // The failure that the user saw comes before one of another driver.
    std::ranges::stable_sort(found.anomalies, {}, [&](const Anomaly& one) {
      const bool is_aside = has_origin && each.front().failed() && one.result.device != each.front().device.id &&
                            one.result.owner != Owner::program;
      return std::pair(is_aside, one.call);
    });
    for (const Playback& run : each) {
      if (run.outcome == Outcome::ok) found.sound_devices.push_back(run.device.id);
      found.has_run = found.has_run || (run.outcome != Outcome::skipped && (!has_origin || &run == &each.front()));
    }
    if (const auto sound = std::ranges::find(each, Outcome::ok, &Playback::outcome); sound != each.end())
      note_round_trip(*sound);
    if (!has_origin && !recording_.origin.device.empty())
      found.notes.push_back(text("The run was recorded on {}, which did not take part.", recording_.origin.device));
    if (!recording_.origin.symptom.empty() && found.anomalies.empty())
      found.notes.push_back(
          text("The program itself ended with {}, which did not happen here. A replay has one thread, "
               "and none of the program's own code. To check that, run: cldiag watch --all -- PROGRAM",
               recording_.origin.symptom));
    if (!examiner_.unchecked.empty() && found.anomalies.empty() && found.has_run)
      found.notes.push_back(text("The checks did not cover all of it, so the program is not known to be clean: {}.",
                                 examiner_.unchecked));
    append(found.notes, recording_.gaps);
    const recording::Counts counts = recording::count_calls(recording_.calls);
    found.measurements["calls"] = static_cast<double>(counts.calls);
    found.measurements["launches"] = static_cast<double>(counts.launches);
  }

  Examiner examiner_;
  const Recording& recording_;
  std::vector<Device> devices_;
  Playback recorded_;                        ///< Has what the program got.
  std::vector<std::vector<Playback>> runs_;  ///< Those as recorded, for each device.
};

}  // namespace

Examination examine(const Recording& recording, const Settings& settings, Consent& consent) {
  return WholeRun(recording, settings, consent).run();
}

Result to_result(const Examination& examination, const Settings& settings, const std::string& name) {
  const std::vector<Anomaly>& anomalies = examination.anomalies;
  Result result = anomalies.empty() || os::interrupted() ? Result{} : anomalies.front().result;
  Replay& replay = result.replay ? *result.replay : result.replay.emplace();
  result.name = name;
  result.measurements = examination.measurements;
  replay.tolerance = settings.tolerance;
  replay.rows.insert(replay.rows.begin(), examination.rows.begin(), examination.rows.end());
  for (const std::string& note : examination.notes) add_once(result.notes, note);
  if (os::interrupted() || (anomalies.empty() && !examination.has_run)) {
    result.outcome = Outcome::skipped;
    result.reason = os::interrupted() ? "interrupted" : "the recording did not run on its own device, or on none";
    replay.summary = os::interrupted() ? "The replay was interrupted, so it has no verdict."
                     : examination.sound_devices.empty()
                         ? "The recording ran on no device. The table says why."
                         : "It did not run where it was recorded. The devices that ran it show no failure.";
  } else if (anomalies.empty()) {
    replay.verdict = Blame::nothing;
    replay.summary = "The recording does not fail here, and no command that was compared differs.";
  } else {
    for (const Anomaly& later : std::span(anomalies).subspan(1)) append(result.findings, later.result.findings);
    if (anomalies.front().sequence) replay.correct_devices = examination.sound_devices;
    std::erase(replay.correct_devices, result.device);
  }
  return result;
}

Result replay_recording(const Recording& recording, const Settings& settings, Consent& consent) {
  return to_result(examine(recording, settings, consent), settings, "replay");
}

}  // namespace cldiag::replay
