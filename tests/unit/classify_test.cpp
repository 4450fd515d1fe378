#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "cldiag/base/names.hpp"
#include "cldiag/diagnose/classify.hpp"
#include "cldiag/report/json.hpp"
#include "testing.hpp"

using namespace cldiag;

namespace {

Evidence evidence_from(const nlohmann::json& observed) {
  const std::string report = text(
      R"({{"schema":1,"command":"run","system":{{}},"devices":[],"results":[{{"name":"","outcome":"ok","findings":[],"observed":{}}}]}})",
      observed.dump());
  return report_from_json(report).results.at(0).observed.value();
}

Lines titles(const std::vector<Finding>& findings) {
  Lines result;
  for (const Finding& finding : findings)
    result.push_back(text("{} {}", name_of(finding.cause), name_of(finding.confidence)));
  return result;
}

Evidence random_evidence(testing::Dice& dice) {
  Evidence e;
  for (std::size_t n = dice.below(3); n > 0; --n) {
    e.errors.push_back({dice.pick({"", "clFinish", "clEnqueueNDRangeKernel", "clCreateBuffer", "clCreateCommandQueue",
                                   "clReleaseMemObject"}),
                        dice.pick({-36, -5, -4, -6, -9999, -54, -38, -61, -30, -1001, 12345})});
  }
  if (dice.chance(4))
    e.crash = Crash{dice.pick({"SIGSEGV", "SIGABRT", "SIGKILL"}), dice.pick({"", "clFinish"}),
                    static_cast<Code>(dice.below(4))};
  if (dice.chance(5)) e.hang = Hang{"clFinish", 10};
  if (dice.chance(2)) e.seconds_to_failure = dice.pick({0.01, 2.0, 7.0, 100.0});
  if (dice.chance(2)) e.recovery = static_cast<Recovery>(dice.below(5));
  if (dice.chance(3)) e.submissions = e.completed_submissions = dice.pick({10U, 65536U});
  if (dice.chance(2)) e.facts.push_back({static_cast<FactKind>(dice.below(names(FactKind{}).size())), {"seen"}});
  if (dice.chance(4)) e.kernel_log = {text("NVRM: Xid (PCI:0000:00:06): {}, x", dice.pick({8, 13, 31, 43, 79, 109}))};
  e.watchdog.present = static_cast<Answer>(dice.below(3));
  e.launch_pending = static_cast<Answer>(dice.below(3));
  e.control = static_cast<Control>(dice.below(3));
  e.otherwise_correct = e.control != Control::not_run;
  e.cpu_device = dice.chance(3);
  e.on_windows = dice.chance(4);
  e.with_bounds = e.accesses_checked = !e.otherwise_correct && dice.chance(4);
  return e;
}

constexpr const char* assertion_frame = "__devicelib_assert_fail (libintelocl.so+0x39c4db5)";

Evidence abort_in(const std::string& frame) {
  Evidence evidence;
  evidence.crash = Crash{.signal = "SIGABRT", .call = "clFinish", .backtrace = {"abort", frame}};
  return evidence;
}

}  // namespace

TEST_CASE("each case in classifier-cases.json gets its findings") {
  const nlohmann::json cases = nlohmann::json::parse(testing::data_file("classifier-cases.json"));
  REQUIRE(cases.size() > 30);
  for (const nlohmann::json& one : cases) {
    INFO(one.at("about").get<std::string>());
    const std::vector<Finding> findings = classify(evidence_from(one.at("observed")));
    CHECK(titles(findings) == one.at("findings").get<Lines>());
    for (const std::string& name : one.value("ruled_out", Lines{})) {
      INFO(name);
      const std::vector<RuledOut>& excluded = findings.at(0).ruled_out;
      CHECK(std::any_of(excluded.begin(), excluded.end(),
                        [&](const RuledOut& other) { return name_of(other.cause) == name; }));
    }
  }
}

TEST_CASE("a crash in a checked kernel is not blamed on the program") {
  Evidence evidence;
  evidence.crash = Crash{"SIGSEGV", "clFinish", Code::kernel};
  evidence.cpu_device = evidence.handles_checked = evidence.with_bounds = evidence.accesses_checked = true;
  const std::vector<Finding> findings = classify(evidence);
  REQUIRE(titles(findings) == Lines{"unknown possible"});
  CHECK(contains(findings[0].evidence.at(0), "or cldiag has a defect"));
  CHECK(findings[0].advice.at(0).ends_with("cldiag watch -- PROGRAM"));
}

TEST_CASE("evidence recorded on an H100 is diagnosed, with and without the planted facts and the kernel log") {
  const std::map<std::string, std::array<Cause, 3>> expected{
      {"oob-write", {Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds}},
      {"oob-read", {Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds}},
      {"undersized-buffer", {Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds}},
      {"local-overrun", {Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds, Cause::kernel_out_of_bounds}},
      {"misaligned-access",
       {Cause::kernel_misaligned_access, Cause::kernel_misaligned_access, Cause::kernel_out_of_bounds}},
      {"null-buffer", {Cause::kernel_null_pointer, Cause::kernel_null_pointer, Cause::kernel_out_of_bounds}},
      {"oversized-work-group",
       {Cause::work_group_too_large, Cause::work_group_too_large, Cause::work_group_too_large}}};
  std::size_t checked = 0;
  for (const Result& result : report_from_json(testing::data_file("reports/schema-1-probe-h100.json")).results) {
    if (!expected.contains(result.name)) continue;
    INFO(result.name);
    Evidence outside = seen_from_outside(result.observed.value());
    CHECK(classify(*result.observed).at(0).cause == expected.at(result.name)[0]);
    CHECK(classify(outside).at(0).cause == expected.at(result.name)[1]);
    outside.kernel_log.clear();
    CHECK(classify(outside).at(0).cause == expected.at(result.name)[2]);
    CHECK(classify(outside).at(0).confidence != Confidence::certain);
    ++checked;
  }
  CHECK(checked == expected.size());
}

TEST_CASE("any evidence gives findings that are whole and do not contradict themselves") {
  testing::Dice dice(2);
  for (int i = 0; i < 5000; ++i) {
    INFO(i);
    Evidence evidence = random_evidence(dice);
    const std::vector<Finding> findings = classify(evidence);
    if (evidence.failed()) REQUIRE(!findings.empty());
    for (const Finding& finding : findings) {
      REQUIRE((!finding.evidence.empty() && !finding.advice.empty()));
      for (const char* linux_only : {"dmesg", "OCL_ICD"})
        REQUIRE(!(evidence.on_windows && contains(join(finding.advice, " "), linux_only)));
      if (evidence.with_bounds) REQUIRE(!contains(join(finding.advice, " "), "watch --bounds"));
      for (const RuledOut& other : finding.ruled_out) {
        REQUIRE(std::none_of(findings.begin(), findings.end(),
                             [&](const Finding& one) { return one.cause == other.cause; }));
      }
    }
    for (const Finding& finding : classify(seen_from_outside(evidence)))
      REQUIRE(finding.confidence != Confidence::certain);
    if (evidence.control == Control::failed) {
      evidence.facts.clear();
      REQUIRE(titles(classify(evidence)) == titles(findings));
    }
  }
}

TEST_CASE("no rule is more confident than docs/causes.md allows") {
  testing::Dice dice(3);
  std::set<Cause> seen;
  for (int i = 0; i < 20000; ++i) {
    INFO(i);
    Evidence evidence = random_evidence(dice);
    for (Fact& fact : evidence.facts) fact.doubtful = dice.chance(3);
    const bool observed =
        std::any_of(evidence.facts.begin(), evidence.facts.end(), [](const Fact& fact) { return !fact.doubtful; });
    const bool named_by_system = contains(join(evidence.kernel_log, ""), ": 79,");
    for (const Finding& finding : classify(evidence)) {
      INFO(name_of(finding.cause));
      seen.insert(finding.cause);
      if (finding.confidence == Confidence::certain) REQUIRE((observed || named_by_system));
    }
    // What is left now is what every failure of a kernel shows.
    evidence = seen_from_outside(evidence);
    evidence.kernel_log.clear();
    evidence.submissions.reset();
    evidence.launch_pending = Answer::yes;
    evidence.errors = {{"clFinish", dice.pick({-36, -5, -14, -9999})}};
    if (dice.chance(2) && evidence.crash) evidence.errors.clear();
    const Result result = make_result("", "", {.evidence = evidence});
    for (const Finding& finding : result.findings) REQUIRE(finding.confidence == Confidence::possible);
    REQUIRE((result.owner == Owner::unknown || result.recovery == Recovery::none));
  }
  seen.insert(classify(abort_in(assertion_frame)).at(0).cause);  // Random evidence has no stacks.
  CHECK(seen.size() >= names(Cause{}).size() - 3);
}

TEST_CASE("an abort is a kernel's failed assertion only with the driver's function for that on the stack") {
  CHECK(classify(abort_in("__assert_fail")).at(0).cause != Cause::kernel_assertion_failed);
  CHECK(classify(abort_in(assertion_frame)).at(0).cause == Cause::kernel_assertion_failed);
}

TEST_CASE("every cause has a rule") {
  for (const std::string_view name : names(Cause{})) CHECK(!meaning_of(from_name<Cause>(name).value()).empty());
}

TEST_CASE("nothing is ruled out on grounds that Windows does not give") {
  const auto ruled_out = [](const Evidence& evidence, Cause cause) {
    const std::vector<RuledOut> all = classify(evidence).at(0).ruled_out;
    return std::any_of(all.begin(), all.end(), [&](const RuledOut& one) { return one.cause == cause; });
  };
  Evidence evidence{.wrong_result = "wrong", .otherwise_correct = true, .kernel_log_read = true};
  CHECK((ruled_out(evidence, Cause::platform_conflict) && ruled_out(evidence, Cause::hardware_fault)));
  evidence.on_windows = evidence.other_drivers_loaded = true;
  CHECK((!ruled_out(evidence, Cause::platform_conflict) && !ruled_out(evidence, Cause::hardware_fault)));
}
