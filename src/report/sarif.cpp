// SARIF 2.1.0, within the rules of GitHub's code scanning.
#include "cldiag/base/json_writing.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/diagnose/faults.hpp"
#include "cldiag/report/ci_formats.hpp"
#include "sarif_places.hpp"
#include "verdict.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

using json::OrderedJson;

/// GitHub refuses more than 25,000 results, of which one is kept for an incomplete run.
constexpr std::size_t most_alerts = 24'999;
/// It also refuses a file of more than 10 MB after compression.
constexpr std::size_t room_for_messages = 8'000'000;
constexpr std::size_t longest_sarif_message = 8000;
constexpr std::size_t most_notifications = 100;
constexpr const char* incomplete_rule = "incomplete-run";

enum class Level { error, warning, note };
constexpr auto names(Level /*tag*/) { return name_list("error", "warning", "note"); }

struct Alert {
  const Finding* finding = nullptr;
  Level level = Level::error;
  bool suppressed = false;
  std::string identity;
};

std::string as_uri(const std::string& path) {
  std::string uri;
  for (const char c : path)
    uri += in_identifier(c) || contains("/.-~", c) ? std::string(1, c) : text("%{:02X}", static_cast<unsigned char>(c));
  return uri;
}

/// In a message, square brackets make links and braces stand for arguments.
OrderedJson sarif_message(std::string words) {
  for (const auto& [mark, escaped] : {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    words = replaced(std::move(words), mark, escaped);
  return {{"text", words}};
}

OrderedJson physical_location(const std::string& path, int line) {
  return {{"artifactLocation", {{"uri", as_uri(path)}}}, {"region", {{"startLine", std::max(line, 1)}}}};
}

OrderedJson sarif_rule(std::string_view id, std::string_view meaning, std::string_view help) {
  return {{"id", id},
          {"name", id},
          {"shortDescription", {{"text", meaning}}},
          {"fullDescription", {{"text", meaning}}},
          {"help", {{"text", text("{} {}", meaning, help)}}}};
}

OrderedJson sarif_result(std::string_view rule, Level level, const std::string& message, const SarifPlace& place) {
  const std::string aside = place.stands_in ? "\nThis belongs to no known line, and is only shown at this one." : "";
  return {{"ruleId", rule},
          {"level", name_of(level)},
          {"message", sarif_message(message + aside)},
          {"locations", OrderedJson::array({{{"physicalLocation", physical_location(place.path, place.line)}}})},
          {"partialFingerprints", {{"primaryLocationLineHash", place.fingerprint}}}};
}

OrderedJson alert_result(const Alert& alert, std::size_t longest, SarifPlaces& places) {
  const Finding& finding = *alert.finding;
  const Place& place = finding.place;
  Lines lines = finding_text(finding);
  if (finding.evidence.empty()) lines.emplace(lines.begin(), meaning_of(finding.cause));
  OrderedJson result = sarif_result(name_of(finding.cause), alert.level, clipped(join(lines, "\n"), longest),
                                    places.of(finding, alert.identity));
  if (!place.kernel.empty())
    result["locations"][0]["logicalLocations"] = OrderedJson::array({{{"name", place.kernel}, {"kind", "function"}}});
  if (place.other_path_line && is_below_working_folder(place.other_path)) {
    result["relatedLocations"] =
        OrderedJson::array({{{"id", 1},
                             {"physicalLocation", physical_location(place.other_path, *place.other_path_line)},
                             {"message", sarif_message("The other place of this finding.")}}});
    // GitHub shows only those that the message links to.
    result["message"]["text"].get_ref<std::string&>() += "\nSee also [the other place](1).";
  }
  if (finding.seen.count > 0) result["occurrenceCount"] = finding.seen.count;
  if (alert.suppressed)
    result["suppressions"] = OrderedJson::array({{{"kind", "external"}, {"justification", finding.suppression}}});
  result["properties"] = {{"confidence", name_of(finding.confidence)}};
  return result;
}

/// GitHub shows a suppressed result like any other, so its level must keep it from failing a pull request.
std::vector<Alert> alerts_of(const Report& report) {
  std::vector<Alert> alerts;
  for (const Result& result : report.results) {
    const bool expected = planted(result) && result.recovery != Recovery::none;
    for (const bool suppressed : {false, true}) {
      const std::vector<Finding>& findings = suppressed ? result.suppressed : result.findings;
      const Lines keys = fault_keys(findings);
      for (std::size_t i = 0; i < findings.size(); ++i) {
        const Level level = suppressed || expected                           ? Level::note
                            : findings[i].confidence == Confidence::possible ? Level::warning
                                                                             : Level::error;
        const std::string device = report.results.size() > 1 ? result.device : "";
        alerts.push_back(
            {&findings[i], level, suppressed, text("{} {} {} {}", result.name, device, suppressed, keys[i])});
      }
    }
  }
  return alerts;
}

/// Why a file with no other result would not mean that all is well.
Lines why_incomplete(const Report& report) {
  Lines reasons;
  const bool nothing_ran =
      std::ranges::all_of(report.results, [](const Result& result) { return result.outcome == Outcome::skipped; });
  if (report.interrupted) reasons.emplace_back("it was interrupted");
  if (report.results.empty() && is_among(report.command, {"probe", "run", "replay", "reduce"}))
    reasons.emplace_back("nothing was run");
  for (const Result& result : report.results) {
    if (nothing_ran) add_once(reasons, result.reason);
    if (!result.unchecked.empty()) add_once(reasons, result.unchecked);
    if (const std::optional<double> runs = measured(result, "runs_without_result"))
      reasons.push_back(text("{} gave no result", counted(*runs, "run")));
  }
  return reasons;
}

OrderedJson notifications_of(const Report& report, const std::string& incomplete) {
  OrderedJson all = OrderedJson::array();
  const auto notify = [&](Level level, const std::string& message) {
    if (all.size() < most_notifications)
      all.push_back({{"level", name_of(level)}, {"message", sarif_message(message)}});
  };
  if (!incomplete.empty()) notify(Level::error, incomplete);
  for (const Result& result : report.results) {
    if (result.exit_status.value_or(0) != 0)
      notify(Level::warning, text("The program's status was {}.", result.exit_status.value_or(0)));
    if (result.outcome == Outcome::skipped && report.results.size() > 1)
      notify(Level::warning, text("{} was skipped: {}", result.name, result.reason));
    Lines unchecked;
    for (const KernelCoverage& kernel : result.kernels) {
      if (!kernel.checked) add_once(unchecked, kernel.name);
    }
    if (!unchecked.empty())
      notify(Level::warning, text("{} went unchecked, wholly or in part.", clipped(listed(unchecked), 400)));
    for (const std::string& gap : result.not_covered) notify(Level::warning, "Not covered: " + gap);
  }
  return all;
}

}  // namespace

std::string to_sarif(const Report& report) {
  std::vector<Alert> alerts = alerts_of(report);
  Lines reasons = why_incomplete(report);
  if (alerts.size() > most_alerts) {
    reasons.push_back(text("this file has room for only {} of {} findings, which a JSON report has in full",
                           count_text(most_alerts), count_text(alerts.size())));
    std::ranges::stable_sort(alerts, {}, &Alert::level);
    alerts.resize(most_alerts);
  }

  OrderedJson results = OrderedJson::array();
  OrderedJson rules = OrderedJson::array();
  SarifPlaces places(report);
  std::set<Cause> causes;
  for (const Alert& alert : alerts) {
    results.push_back(alert_result(alert, std::min(longest_sarif_message, room_for_messages / alerts.size()), places));
    if (const Cause cause = alert.finding->cause; causes.insert(cause).second)
      rules.push_back(sarif_rule(name_of(cause), meaning_of(cause), "Each result says what to do next."));
  }
  // GitHub drops all results of a run that says it was unsuccessful, so a result has to say it.
  const std::string incomplete =
      reasons.empty() ? "" : clipped(text("Not all was checked: {}.", join(reasons, "; ")), longest_sarif_message);
  if (!incomplete.empty()) {
    results.push_back(sarif_result(incomplete_rule, Level::error, incomplete, places.of_run(incomplete_rule)));
    rules.push_back(sarif_rule(incomplete_rule, "cldiag could not check all that it was asked to check.",
                               "There may be faults that this run does not show."));
  }
  // The standard wants this property on all results of a run, or on none.
  if (std::ranges::any_of(alerts, &Alert::suppressed)) {
    for (OrderedJson& result : results) result.emplace("suppressions", OrderedJson::array());
  }

  const OrderedJson invocation{{"commandLine", report.command_line},
                               {"executionSuccessful", true},
                               {"toolExecutionNotifications", notifications_of(report, incomplete)}};
  OrderedJson log{
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"}};
  OrderedJson& run = log["runs"][0];
  run["tool"] = {{"driver", {{"name", "cldiag"}, {"version", report.version}, {"rules", rules}}}};
  run["invocations"] = OrderedJson::array({invocation});
  run["results"] = std::move(results);
  return json::dump(log);
}

}  // namespace cldiag
