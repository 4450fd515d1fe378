#include "replay/reduce/goal.hpp"

#include "cldiag/base/json_reading.hpp"
#include "cldiag/base/json_writing.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/report/fields.hpp"
#include "replay/outputs.hpp"
#include "replay/reduce/data.hpp"

namespace cldiag::replay {

void fields(auto& v, Fault& x) {
  v.always("signature", x.signature);
  v("line", x.line);
  v.always("overruns", x.overruns);
}

void fields(auto& v, Goal& x) {
  v.always("device", x.device);
  v.always("outcome", x.outcome);
  v("signature", x.signature);
  v("in_build", x.in_build);
  v.always("attempts", x.attempts);
  v("faults", x.faults);
  v("reference", x.reference);
  v("reference_mode", x.reference_mode);
  v("checker", x.checker);
  v("clang", x.clang);
  v("clang_reads_kernel", x.clang_reads_kernel);
  v("is_described", x.is_described);
  v("parameters", x.parameters);
  v("hazards", x.hazards);
  v("warnings", x.warnings);
  v.always("timeout", x.timeout);
  v.always("tolerance", x.tolerance);
  v.always("cache", x.cache);
}

namespace {

/// A source keeps its names but loses parameters, and a module does the opposite.
std::vector<Fault> faults_of(const Run& run, bool is_module) {
  std::vector<Fault> faults;
  for (const Finding& finding : faults_seen(run)) {
    const Place& place = finding.place;
    faults.push_back({text("{} {} {}", name_of(finding.cause), place.access,
                           is_module ? text("{}", place.argument.value_or(-1)) : place.name),
                      place.source,
                      finding.cause == Cause::kernel_out_of_bounds ? place.count.value_or(place.size.value_or(0)) : 0});
  }
  return faults;
}

std::string signature_of(const Run& run, bool is_module) {
  if (run.mode == RunMode::checked) {
    const std::vector<Fault> faults = faults_of(run, is_module);
    return faults.empty() ? "" : faults.front().signature;
  }
  const Evidence& evidence = run.evidence;
  return evidence.crash            ? evidence.crash->signal
         : evidence.errors.empty() ? ""
                                   : text("{}", evidence.errors[0].code.value_or(0));
}

std::string declaration_of(const protocol::ParameterDescription& parameter) {
  return parameter.type_name + " " + parameter.name;
}

bool drop_missing_arguments(const Goal& goal, const protocol::KernelDescription& kernel, Capture& capture) {
  std::vector<CapturedArgument> kept;
  for (const protocol::ParameterDescription& parameter : kernel.parameters) {
    const auto same = std::ranges::find(capture.arguments, parameter.name, &CapturedArgument::name);
    if (same == capture.arguments.end() || !is_among(declaration_of(parameter), goal.parameters)) return false;
    kept.push_back(*same);
  }
  capture.arguments = std::move(kept);
  drop_unused_memory(capture);
  return true;
}

/// A GPU is spared the candidates if the checks find the same fault on a CPU device.
const Run& safest_witness(const Evaluation& evaluation, const Run& failing) {
  const auto serves = [&](const Run& run) {
    return run.device.is_cpu() && run.mode == RunMode::checked &&
           signature_of(run, false) == signature_of(failing, false);
  };
  const auto found = std::find_if(evaluation.runs.begin(), evaluation.runs.end(), serves);
  return failing.device.is_cpu() || faults_seen(failing).empty() || found == evaluation.runs.end() ? failing : *found;
}

/// Likewise if a CPU device gets the right results, if only without the optimiser.
const Run& safest_reference(const Evaluation& evaluation, const Run& reference) {
  const auto serves = [&](const Run& run) {
    return run.device.is_cpu() && run.mode == RunMode::unoptimised && run.outputs &&
           !first_difference(evaluation.capture, *reference.outputs, *run.outputs, evaluation.tolerance);
  };
  const auto found = std::find_if(evaluation.runs.begin(), evaluation.runs.end(), serves);
  return reference.device.is_cpu() || found == evaluation.runs.end() ? reference : *found;
}

class Test {
 public:
  Test(const Goal& goal, const Capture& candidate, Progress& progress)
      : goal_(goal), candidate_(candidate), progress_(progress), runner_(candidate, goal.cache) {}

  /// Any buffer can be cut until a correct line overruns it, or until a faulty one does so for every work-item.
  bool keeps_fault(Altered altered) {
    const std::vector<Fault> faults = faults_of(run(goal_.device, RunMode::checked), is_spirv(candidate_.program));
    const auto is_known = [&](const Fault& fault) {
      return std::ranges::any_of(goal_.faults, [&](const Fault& known) {
        return fault.signature == known.signature && fault.overruns <= known.overruns &&
               (altered == Altered::source || fault.line == known.line);
      });
    };
    return !faults.empty() && faults.front().signature == goal_.signature && faults.size() <= goal_.faults.size() &&
           std::ranges::all_of(faults, is_known);
  }

  bool is_clean() {
    if (!goal_.checker) return true;
    const Run checked = run(*goal_.checker, RunMode::checked);
    const bool fails_alike = !goal_.reference && checked.outcome == goal_.outcome;
    return checked.unchecked.empty() && faults_seen(checked).empty() && (checked.outcome == Outcome::ok || fails_alike);
  }

  bool passes_on_reference() {
    if (goal_.reference && !reference) reference = run(*goal_.reference, goal_.reference_mode);
    return !reference || reference->outputs;
  }

  bool fails() {
    for (int attempt = 0; attempt < goal_.attempts; ++attempt) {
      const Run suspect = run(goal_.device, RunMode::as_captured);
      if (suspect.outcome == goal_.outcome)
        return suspect.in_build == goal_.in_build &&
               signature_of(suspect, is_spirv(candidate_.program)) == goal_.signature;
      if (!suspect.outputs) return false;
      if (goal_.outcome == Outcome::silent && reference &&
          first_difference(candidate_, *reference->outputs, *suspect.outputs, goal_.tolerance))
        return true;
    }
    return false;
  }

  std::optional<Run> reference;

 private:
  Run run(const Device& device, RunMode mode) { return runner_.run(device, mode, goal_.timeout, progress_); }

  const Goal& goal_;
  const Capture& candidate_;
  Progress& progress_;
  Runner runner_;
};

}  // namespace

Goal goal_of(const Evaluation& evaluation, const Verdict& verdict, double timeout) {
  const Run& failing = safest_witness(evaluation, *verdict.failing);
  const bool is_module = is_spirv(evaluation.capture.program);
  Goal goal{.device = failing.device,
            .outcome = failing.failed() ? failing.outcome : Outcome::silent,
            .signature = signature_of(failing, is_module),
            .in_build = failing.in_build,
            .attempts = verdict.rate.same < verdict.rate.runs ? 2 * verdict.rate.runs / verdict.rate.same : 1,
            .tolerance = evaluation.tolerance};
  goal.faults = faults_of(failing, is_module);
  double longest = 0;
  for (const Run& run : evaluation.runs) longest = std::max(longest, run.seconds);
  // Many candidates loop for ever.
  goal.timeout = verdict.reference == nullptr && failing.outcome == Outcome::hang
                     ? timeout
                     : std::max(std::min(timeout, 2.0), 5 * longest);
  if (verdict.reference != nullptr) {
    const Run& reference = safest_reference(evaluation, *verdict.reference);
    goal.reference = reference.device;
    goal.reference_mode = reference.mode;
  }
  if (!failing.in_build) goal.checker = verdict.checked != nullptr ? verdict.checked->device : failing.device;
  goal.clang = optional_clang();
  if (!evaluation.facts) return goal;
  goal.clang_reads_kernel = true;
  append(goal.warnings, evaluation.facts->warnings);
  const std::optional<protocol::KernelDescription>& kernel = evaluation.facts->kernel;
  if (!kernel) return goal;
  goal.is_described = true;
  for (const auto& [hazard, line] : kernel->hazards) goal.hazards.push_back(hazard);
  for (const protocol::ParameterDescription& parameter : kernel->parameters)
    goal.parameters.push_back(declaration_of(parameter));
  return goal;
}

std::string to_json(Goal goal) { return json::dump(json::encode(goal)); }

Goal goal_from_json(std::string_view source) {
  Goal goal;
  json::decode(json::parse(source), goal, "");
  return goal;
}

std::optional<std::size_t> screen(const Goal& goal, Capture& candidate) {
  // Taking a part of a source away can bring to life a directive that was in a comment.
  if (!capture::outside_reference(candidate.program, goal.clang).empty()) return std::nullopt;
  if (!goal.clang_reads_kernel) return 0;
  const std::optional<KernelFacts> facts = read_kernel(goal.clang, candidate);
  const auto is_old_warning = [&](const std::string& warning) { return is_among(warning, goal.warnings); };
  const auto is_old_hazard = [&](const auto& entry) { return is_among(entry.first, goal.hazards); };
  const bool passes =
      facts && std::ranges::all_of(facts->warnings, is_old_warning) &&
      (!goal.is_described || (facts->kernel && std::ranges::all_of(facts->kernel->hazards, is_old_hazard) &&
                              drop_missing_arguments(goal, *facts->kernel, candidate)));
  // A compiler may fail on something that leaves no trace in the code.
  return passes ? std::optional(goal.in_build ? 0 : facts->code_hash) : std::nullopt;
}

void renew_faults(Goal& goal, const Capture& capture, Progress& progress) {
  if (goal.faults.empty()) return;
  const Run checked = Runner(capture, goal.cache).run(goal.device, RunMode::checked, goal.timeout, progress);
  const bool is_module = is_spirv(capture.program);
  if (signature_of(checked, is_module) == goal.signature) goal.faults = faults_of(checked, is_module);
}

bool still_fails(const Goal& goal, Capture& candidate, Altered altered, Progress& progress) {
  for (CapturedMemory& object : candidate.memory) {
    object.output.clear();
    object.expected.clear();
  }
  Test test(goal, candidate, progress);
  if (!goal.faults.empty()) return test.keeps_fault(altered);
  // A GPU gets only what the checks have cleared. On a CPU, the step that most candidates fail comes first.
  const bool checks_first =
      altered == Altered::sizes || !goal.device.is_cpu() || (goal.reference && !goal.reference->is_cpu());
  const bool reference_first = checks_first || goal.outcome == Outcome::silent || goal.outcome == Outcome::hang;
  if ((checks_first && !test.is_clean()) || (reference_first && !test.passes_on_reference()) || !test.fails() ||
      !test.passes_on_reference() || (!checks_first && !test.is_clean()))
    return false;
  if (test.reference) expect(*test.reference, candidate);
  return true;
}

}  // namespace cldiag::replay
