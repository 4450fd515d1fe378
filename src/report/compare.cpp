#include "cldiag/report/compare.hpp"

#include <algorithm>

#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "wording.hpp"

namespace cldiag {
namespace {

using Facts = std::map<std::string, std::string>;

std::string behaviour(const Result& result) {
  Lines parts{std::string(name_of(result.outcome))};
  // Which call a crash lands in is a matter of timing.
  if (result.outcome == Outcome::error && !result.symptom.empty()) parts.push_back(short_symptom(result));
  if (!result.findings.empty()) parts.emplace_back(name_of(result.findings.front().cause));
  if (result.recovery) parts.push_back(recovery_text(*result.recovery));
  if (!result.steps.empty()) parts.push_back(steps_text(result.steps));
  return join(parts, "; ");
}

/// Without the launch and the offset, which differ from run to run.
std::string finding_identity(const Finding& finding) {
  const Place& place = finding.place;
  Lines parts;
  if (!place.kernel.empty()) parts.push_back(text("kernel '{}'", place.kernel));
  if (place.line) parts.push_back(text("{}{}line {}", place.file, place.file.empty() ? "" : " ", *place.line));
  if (!place.access.empty()) parts.push_back(place.access);
  if (place.argument) parts.push_back(argument_text(*place.argument, place.name));
  if (!place.argument && !place.name.empty()) parts.push_back(text("'{}'", place.name));
  if (!place.site.empty()) parts.push_back("the call at " + place.site);
  return text("{}{}{}", name_of(finding.cause), parts.empty() ? "" : " in ", join(parts, ", "));
}

/// Each finding, and all else that a user's own run can change in. A reproducer has only its planted fault.
void add_details(const Result& result, bool is_check, Facts& facts) {
  if (result.observed && result.observed->otherwise_correct) return;
  const std::string prefix = result.name + ": ";
  std::map<std::string, Lines> findings;
  for (const Finding& finding : result.findings) {
    // A finding of `doctor` has no place, and only its evidence tells it from another.
    const bool quoted = is_check && !finding.evidence.empty();
    findings[finding_identity(finding)].push_back(quoted ? finding.evidence.front()
                                                         : std::string(name_of(finding.confidence)));
  }
  for (auto& [identity, found] : findings) {
    std::sort(found.begin(), found.end());
    facts[prefix + identity] = join(found, ", ");
  }
  if (const std::optional<Crash> crash = result.observed ? result.observed->crash : std::nullopt;
      crash && crash->in != Code::unknown)
    facts[prefix + "place of the crash"] =
        text("{} code{}{}", name_of(crash->in), crash->site.empty() ? "" : ", ", crash->site);
  if (result.exit_status) facts[prefix + "exit status"] = text("{}", *result.exit_status);
  for (const CallError& error : result.refused) facts[prefix + error_text({error.call, error.code})] = "occurred";
  for (const KernelCoverage& kernel : result.kernels)
    facts[text("{}kernel '{}'", prefix, kernel.name)] = kernel.checked ? "checked" : "not checked";
}

Facts facts_of(const System& system) {
  Facts facts{{"OS", system.os}, {"kernel", system.kernel}, {"CPU", system.cpu}, {"loader", system.loader}};
  for (const auto& [name, version] : system.packages) facts["package " + name] = version;
  for (const auto& [name, value] : system.environment) facts["variable " + name] = value;
  return facts;
}

class Comparison {
 public:
  std::vector<Change> changes;
  bool of_checks = false;

  void differ(const std::string& subject, const std::string& before, const std::string& after) {
    if (before != after)
      changes.push_back({subject, before.empty() ? "absent" : before, after.empty() ? "absent" : after});
  }

  void facts(const std::string& prefix, Facts before, const Facts& after) {
    for (const auto& [key, value] : after) {
      differ(prefix + key, before[key], value);
      before.erase(key);
    }
    for (const auto& [key, value] : before) differ(prefix + key, value, "");
  }

  void results(const std::string& prefix, const std::vector<const Result*>& before,
               const std::vector<const Result*>& after) {
    Facts old_behaviour;
    Facts new_behaviour;
    std::map<std::string, double> old_rates;
    for (const Result* result : before) {
      old_behaviour[result->name] = behaviour(*result);
      add_details(*result, of_checks, old_behaviour);
      old_rates[result->name] = result->enqueues_per_second.value_or(0);
    }
    for (const Result* result : after) {
      new_behaviour[result->name] = behaviour(*result);
      add_details(*result, of_checks, new_behaviour);
      const double old_rate = old_rates[result->name];
      const double rate = result->enqueues_per_second.value_or(0);
      // Rates wander by tens of percent from run to run.
      if (std::min(old_rate, rate) > 0 && std::max(old_rate, rate) > 2 * std::min(old_rate, rate)) {
        differ(prefix + result->name + " rate", count_text(old_rate) + "/s", count_text(rate) + "/s");
      }
    }
    facts(prefix, old_behaviour, new_behaviour);
  }
};

/// Pairs each new device with an old one: by name, then by platform, then in order.
std::vector<const Device*> partners(std::vector<const Device*>& unpaired, const std::vector<Device>& devices) {
  std::vector<const Device*> found(devices.size());
  for (int closeness = 2; closeness >= 0; --closeness) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const auto match = std::find_if(unpaired.begin(), unpaired.end(), [&](const Device* old) {
        return closeness == 0 ||
               (old->platform == devices[i].platform && (closeness == 1 || old->name == devices[i].name));
      });
      if (found[i] != nullptr || match == unpaired.end()) continue;
      found[i] = *match;
      unpaired.erase(match);
    }
  }
  return found;
}

}  // namespace

std::vector<Change> compare(const Report& before, const Report& after) {
  Comparison comparison{.of_checks = after.command == "doctor"};
  comparison.differ("command", before.command, after.command);
  std::vector<const Device*> unpaired;
  for (const Device& device : before.devices) unpaired.push_back(&device);
  const std::vector<const Device*> old = partners(unpaired, after.devices);
  const auto device_facts = [](const Device& device) {
    return Facts{{"device", device.name},
                 {"platform", device.platform},
                 {"driver", device.driver},
                 {"OpenCL version", device.version},
                 {"watchdog", watchdog_text(device.watchdog)}};
  };
  for (std::size_t i = 0; i < after.devices.size(); ++i) {
    const Device& device = after.devices[i];
    if (old[i] == nullptr) {
      comparison.differ(device.id + " device", "", device_title(device));
      if (after.command == "watch" || after.command == "record")
        comparison.results(device.id + " ", {}, results_on(after, device));
      continue;
    }
    comparison.facts(device.id + " ", device_facts(*old[i]), device_facts(device));
    comparison.results(device.id + " ", results_on(before, *old[i]), results_on(after, device));
  }
  for (const Device* gone : unpaired) comparison.differ(gone->id + " device", device_title(*gone), "");
  comparison.results("", results_on(before, {}), results_on(after, {}));
  comparison.facts("", facts_of(before.system), facts_of(after.system));
  return comparison.changes;
}

}  // namespace cldiag
