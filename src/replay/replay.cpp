#include "cldiag/replay/replay.hpp"
#include "cldiag/base/lists.hpp"

#include "cldiag/base/escape.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/supervise/freeze_note.hpp"
#include "replay/arithmetic.hpp"
#include "replay/outputs.hpp"

namespace cldiag::replay {
namespace {

/// What the launch is known to be able to do to a GPU.
Risk risk_of(const Capture& capture, const std::vector<Run>& runs, const Device& device) {
  if (device.is_cpu() || capture.kernel.empty()) return Risk::none;
  Risk risk = may_hang(capture.origin.cause) ? Risk::hang : capture.origin.cause.empty() ? Risk::none : Risk::reset;
  for (const Run& run : runs) {
    const auto hangs = [&](const Finding& finding) { return may_hang(name_of(finding.cause)); };
    if (run.outcome == Outcome::hang || std::any_of(run.findings.begin(), run.findings.end(), hangs)) return Risk::hang;
    if (risk == Risk::none && (run.failed() || !run.findings.empty())) risk = Risk::reset;
  }
  return risk;
}

/// The folder's expected results are one of the replay's inputs, so other ones do not replace them.
std::string add_expected(const Run& reference, Capture& capture, const std::string& folder) {
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    const std::string& saved = capture.memory[i].expected;
    if (!saved.empty() && saved != reference.outputs->at(i))
      return "The folder's expected-N.bin files hold other bytes than this replay takes for right, and were left as "
             "they are. To renew them, delete them and replay it again.";
  }
  expect(reference, capture);
  const std::string problem = recording::save_expected(capture, folder);
  return problem.empty() ? "The expected results were added to the folder, for its standalone program to compare with."
                         : text("The expected results could not be added to the folder: {}.", problem);
}

}  // namespace

Evaluation evaluate(const Capture& capture, const Settings& settings, Consent& consent) {
  Evaluation evaluation{
      capture, {}, read_kernel(optional_clang(), capture), settings.tolerance, settings.devices_chosen};
  const os::TemporaryFolder cache;
  Runner runner(capture, cache.path());
  const bool has_unwritten = std::any_of(capture.memory.begin(), capture.memory.end(),
                                         [](const CapturedMemory& object) { return !object.unwritten.empty(); });
  // What a CPU device shows tells what the launch may do to a GPU.
  std::vector<Device> devices = settings.devices;
  move_to_front(devices, &Device::is_cpu);
  for (const Device& device : devices) {
    const FreezeNote note(text("a replay on {} {}", device.id, printable(device.name)));
    const auto run = [&](RunMode mode, double timeout) {
      const std::string objection =
          os::interrupted() ? "interrupted" : consent.objection(risk_of(capture, evaluation.runs, device), device);
      Progress progress(text("{} {}", device.id, name_of(mode)));
      return evaluation.runs.emplace_back(objection.empty() ? runner.run(device, mode, timeout, progress)
                                                            : Run{.device = device,
                                                                  .mode = mode,
                                                                  .outcome = Outcome::skipped,
                                                                  .symptom = objection,
                                                                  .unchecked = objection});
    };
    Run plain;
    for (int i = 0; i < settings.runs && plain.outcome != Outcome::hang && plain.outcome != Outcome::skipped; ++i)
      plain = run(RunMode::as_captured, settings.timeout);
    // The checks say why the program's own device refuses a launch.
    if (plain.outcome == Outcome::skipped &&
        (plain.evidence.errors.empty() || plain.in_build || !is_origin(capture, device)))
      continue;
    run(RunMode::checked, std::max(settings.timeout, 100 * plain.seconds));
    if (plain.outcome == Outcome::skipped) continue;
    const Run unoptimised = run(RunMode::unoptimised, std::max(settings.timeout, 100 * plain.seconds));
    // Its results may count as right, so they have to repeat.
    if (plain.outputs && unoptimised.outputs &&
        first_difference(capture, *plain.outputs, *unoptimised.outputs, settings.tolerance))
      run(RunMode::unoptimised, std::max(settings.timeout, 100 * plain.seconds));
    if (!has_unwritten || plain.failed()) continue;
    run(RunMode::zero_fill, settings.timeout);
    run(RunMode::pattern_fill, settings.timeout);
  }
  const Verdict verdict = os::interrupted() ? Verdict{} : judge(evaluation);
  ArithmeticTrial trial = try_arithmetic(evaluation, verdict, [&](const Capture& varied, const Run& like) {
    Progress progress(text("{} with other arithmetic", like.device.id));
    const double timeout = std::max(settings.timeout, 100 * like.seconds);
    return os::interrupted() ? Run{} : Runner(varied, cache.path()).run(like.device, like.mode, timeout, progress);
  });
  evaluation.unportable = std::move(trial.finding);
  evaluation.experiments = std::move(trial.rows);
  return evaluation;
}

Result replay_launch(Capture capture, const std::string& folder, const Settings& settings, Consent& consent) {
  const Evaluation evaluation = evaluate(capture, settings, consent);
  const bool is_interrupted = os::interrupted();
  const Verdict verdict = is_interrupted ? Verdict{} : judge(evaluation);
  Result result = to_result(evaluation, verdict, "replay");
  if (is_interrupted && result.replay) {
    result.reason = "interrupted";
    result.replay->summary = "The replay was interrupted, so it has no verdict.";
  }
  if (verdict.difference && verdict.blame == Blame::driver && !verdict.is_tied())
    result.notes.push_back(add_expected(*verdict.reference, capture, folder));
  return result;
}

void expect(const Run& reference, Capture& capture) {
  for (std::size_t i = 0; i < capture.memory.size(); ++i) capture.memory[i].expected = reference.outputs->at(i);
}

}  // namespace cldiag::replay
