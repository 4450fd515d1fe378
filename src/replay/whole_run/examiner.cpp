// What the steps of an examination share.
#include "cldiag/base/escape.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/whole_run/examination.hpp"

namespace cldiag::replay {

Examiner::Examiner(const Recording& its_recording, const Settings& its_settings, Consent& its_consent)
    : recording(its_recording), settings(its_settings), consent(its_consent), runner_(recording, cache_.path()) {
  const CaptureOrigin& origin = recording.origin;
  if (!origin.symptom.empty() || !origin.cause.empty())
    risk_ = contains(origin.symptom, "hang") || may_hang(origin.cause) ? Risk::hang : Risk::reset;
}

Playback Examiner::play(PlaybackPlan plan) {
  for (const Device& device : {plan.device, plan.second.value_or(plan.device)}) {
    const std::string objection =
        os::interrupted() ? "interrupted" : consent.objection(device.is_cpu() ? Risk::none : risk_, device);
    if (!objection.empty())
      return {{.device = plan.device,
               .mode = plan.mode,
               .outcome = Outcome::skipped,
               .symptom = objection,
               .unchecked = objection}};
  }
  const FreezeNote note(text("a replay on {} {}", plan.device.id, printable(plan.device.name)));
  plan.timeout = std::max(plan.timeout, settings.timeout);
  Playback run = runner_.run(plan);
  const std::vector<Finding> faults = program_faults(run);
  if (run.outcome == Outcome::hang ||
      std::ranges::any_of(faults, [](const Finding& one) { return may_hang(name_of(one.cause)); }))
    risk_ = Risk::hang;
  if (risk_ == Risk::none && (run.failed() || !faults.empty())) risk_ = Risk::reset;
  return run;
}

void Examiner::add_row(const Playback& run, std::string detail, bool differs) {
  const Outcome outcome = differs && run.outcome == Outcome::ok ? Outcome::silent : run.outcome;
  if (run.outcome != Outcome::ok && !differs)
    detail = run.symptom + (run.failed() && run.position != 0 ? text(", at call {}", run.position) : "");
  const auto same = std::ranges::find_if(found.rows, [&](const ReplayRow& row) {
    return row.device == run.device.id && row.mode == run.mode && row.outcome == outcome && row.detail == detail;
  });
  const int runs = outcome == Outcome::skipped ? 0 : 1;
  same != found.rows.end() ? void(same->runs += runs)
                           : found.rows.push_back({run.device.id, run.mode, runs, outcome, detail});
}

std::string Examiner::call_text(std::uint64_t number) const {
  const std::optional<Call> call = find_call(recording, number);
  if (!call) return "the wait for its last commands";
  Place where;
  place(number, where);
  const std::string site = where.site.empty() ? "" : " at " + where.site;
  return call->is_launch() ? text("launch {}, of kernel '{}'{}", where.launch.value_or(0), where.kernel, site)
                           : text("call {}, a {}{}", number, name_of(call->function), site);
}

void Examiner::place(std::uint64_t number, Place& place) const {
  const std::optional<Call> call = find_call(recording, number);
  if (!call) return;
  if (const auto site = recording.sites.find((*call)[Key::site]); site != recording.sites.end())
    place.site = site->second;
  std::uint64_t launches = 0;
  recording::walk(call->is_launch() ? recording.calls : Lines{},
                  [&](const Call& one, const recording::Objects& objects) {
                    launches += one.is_launch() ? 1 : 0;
                    if (one[Key::call] != number) return true;
                    place.launch = one.has(Key::launch) ? one[Key::launch] : launches;
                    place.kernel = objects[one[Key::kernel]].creation.text(Key::name);
                    return false;
                  });
}

bool Examiner::add_launch(std::uint64_t call, Capture capture, const std::string& introduction) {
  if (risk_ != Risk::none) capture.origin.cause = name_of(risk_ == Risk::hang ? Cause::kernel_hang : Cause::unknown);
  add_types(read_kernel(optional_clang(), capture), capture);
  const Evaluation evaluation = evaluate(capture, settings, consent);
  const Verdict verdict = os::interrupted() ? Verdict{} : judge(evaluation);
  if (verdict.failing == nullptr) return false;
  Result result = to_result(evaluation, verdict, "");
  for (Finding& finding : result.findings) place(call, finding.place);
  result.findings.front().evidence.push_back(introduction);
  found.anomalies.push_back({call, std::move(result), std::move(capture)});
  return true;
}

Result result_of(Finding finding, const Device& device, Outcome outcome, const std::string& symptom) {
  const bool is_defect = finding.cause == Cause::driver_defect;
  const bool is_likely = finding.confidence != Confidence::possible;
  if (is_defect)
    finding.advice.emplace_back(
        "To make it small enough for the vendor, run: cldiag reduce DIR OUT --report ticket.md");
  Result result{.device = device.id, .outcome = outcome, .symptom = symptom};
  result.owner = is_likely ? owner_of(finding.cause) : Owner::unknown;
  result.replay = {
      is_defect ? Blame::driver : Blame::unknown,
      is_defect ? text("The driver of {} {} at fault.", device_label(device), is_likely ? "is probably" : "may be")
                : "The run goes wrong, but cldiag cannot tell whether the program or the driver is at fault."};
  result.findings = {std::move(finding)};
  return result;
}

}  // namespace cldiag::replay
