#include "cldiag/replay/verdict.hpp"

#include "testing.hpp"

using namespace cldiag;

namespace {

/// What one driver does with a launch: a letter for each result, ! for a crash, ~ for a hang and - for a refusal.
struct Behaviour {
  std::string as_captured;
  char unoptimised;
  std::optional<Cause> fault;
  bool checked = true;
};

struct Judged {
  std::string verdict;
  std::string device;
  std::string evidence;
};

Judged judged(const std::vector<Behaviour>& drivers, const std::set<replay::Hazard>& hazards = {}, double seconds = 0,
              const std::string& element = "char") {
  const Capture capture{.origin = {"0", "device"},
                        .program = {.units = {{}}},
                        .kernel = "k",
                        .arguments = {{.kind = CapturedArgument::Kind::memory, .name = "out"}},
                        .memory = {{.bytes = 1, .element = element}}};
  replay::Evaluation evaluation{capture, {}, replay::KernelFacts{protocol::KernelDescription{}}};
  for (const replay::Hazard hazard : hazards) evaluation.facts->kernel->hazards.try_emplace(hazard);
  for (std::size_t i = 0; i < drivers.size(); ++i) {
    const auto add = [&](RunMode mode, char result) -> replay::Run& {
      replay::Run run{{text("{}", i), text("{}", i), "device"},
                      mode,
                      result == '!'   ? Outcome::crash
                      : result == '~' ? Outcome::hang
                      : result == '-' ? Outcome::skipped
                                      : Outcome::ok};
      if (result == '~') run.evidence.hang = Hang{"clFinish", 10};
      if (run.outcome == Outcome::ok) run.outputs = std::make_shared<const Lines>(Lines{std::string(1, result)});
      run.seconds = seconds;
      return evaluation.runs.emplace_back(run);
    };
    for (const char result : drivers[i].as_captured) add(RunMode::as_captured, result);
    replay::Run& checked = add(RunMode::checked, drivers[i].unoptimised);
    if (const std::optional<Cause>& fault = drivers[i].fault) checked.findings = {{*fault, Confidence::certain}};
    checked.unchecked = drivers[i].checked ? "" : "it uses blocks";
    add(RunMode::unoptimised, drivers[i].unoptimised);
  }
  const Result result = replay::to_result(evaluation, replay::judge(evaluation), "replay");
  const Finding first = result.findings.empty() ? Finding{} : result.findings.front();
  return {text("{}{}", name_of(result.replay.value_or(Replay{}).verdict),
               result.findings.empty() ? "" : text(" {}", name_of(first.confidence))),
          result.device, join(first.evidence, " ")};
}

}  // namespace

TEST_CASE("the driver that differs from the others, or from itself, is the suspect") {
  CHECK(judged({{"aa", 'a'}, {"aa", 'a'}}).verdict == "does-not-fail-alone");
  CHECK(judged({{"bb", 'a'}}).verdict == "driver-defect likely");
  CHECK(judged({{"aa", 'a'}, {"bb", 'b'}, {"aa", 'a'}}).device == "1");
  CHECK(judged({{"aa", 'a'}, {"!!", '!'}}).device == "1");
  CHECK(contains(judged({{"aba", 'a'}, {"aa", 'a'}}).evidence, "in 1 of 3 runs"));
  CHECK(judged({{"aa", 'b'}, {"aa", 'a'}}).verdict == "does-not-fail-alone");
  CHECK(judged({{"aa", 'a'}, {"-", '-'}}).verdict == "does-not-fail-alone");
  CHECK(judged({{"-", '-'}}).verdict == "unknown");
}

TEST_CASE("a verdict is no more certain than the checks allow") {
  using replay::Hazard;
  const Judged tie = judged({{"aa", 'a'}, {"bb", 'b'}});
  CHECK((tie.verdict == "driver-defect possible" && tie.device == "0"));
  CHECK(judged({{"bb", 'a'}}, {Hazard::signed_overflow}).verdict == "driver-defect possible");
  CHECK(judged({{"bb", 'b'}, {"aa", 'a'}, {"aa", 'a'}}, {Hazard::signed_overflow}).verdict == "driver-defect likely");
  CHECK(judged({{"!!", '!'}, {"aa", 'a'}}, {Hazard::division}).verdict == "driver-defect possible");
  CHECK(judged({{"bb", 'a'}}, {Hazard::atomic_order}).verdict == "unknown possible");
  CHECK(judged({{"!!", 'a', {}, false}}).verdict == "unknown possible");
  CHECK(judged({{"!!", '!'}, {"!!", '!'}}).verdict == "unknown possible");
  CHECK(judged({{"bb", 'a'}}, {}, 0, "").verdict == "unknown possible");
  CHECK(judged({{"~", '~'}}).verdict == "unknown possible");
  CHECK(judged({{"~", '~'}, {"aa", 'a'}}, {}, 1).verdict == "unknown possible");
  CHECK(judged({{"~", '~'}, {"aa", 'a'}}, {}, 0.001).verdict == "driver-defect likely");
}

TEST_CASE("a finding of the checks is the kernel's fault, but another device's limit is not") {
  CHECK(judged({{"bb", 'a', Cause::kernel_data_race}}).verdict == "kernel certain");
  CHECK(judged({{"bb", 'a', Cause::kernel_data_race}, {"aa", 'a'}}).verdict == "kernel likely");
  CHECK(judged({{"aa", 'a'}, {"!!", '!', Cause::local_memory_exceeded}}).verdict == "does-not-fail-alone");
  CHECK(judged({{"!!", '!', Cause::local_memory_exceeded}, {"aa", 'a'}}).verdict == "kernel certain");
}
