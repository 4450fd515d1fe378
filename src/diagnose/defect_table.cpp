#include "cldiag/base/embedded.hpp"
#include "cldiag/base/json_reading.hpp"
#include "cldiag/diagnose/known_defects.hpp"

namespace cldiag {

void fields(auto& v, NamedDriver& x) {
  v.always("platform", x.platform);
  v.always("version", x.version);
}

void fields(auto& v, KnownDefect& x) {
  v.always("summary", x.summary);
  v.always("seen_on", x.seen_on);
  v("report", x.report);
  v.always("workaround", x.workaround);
  v("triggers", x.triggers);
  v("hidden_by_guards", x.hidden_by_guards);
  v("refused_with", x.refused_with);
  v("can_hang", x.can_hang);
  v("attempts", x.attempts);
}

namespace {

/// Each as defects/NAME/FILE.
Lines defect_files() { return words(embedded_file("defects"), '\n'); }

std::vector<KnownDefect> read_defects() {
  std::vector<KnownDefect> all;
  for (const std::string& path : defect_files()) {
    if (!path.ends_with("/defect.json")) continue;
    KnownDefect& defect = all.emplace_back(KnownDefect{split(path, '/').at(1)});
    json::decode(json::parse(embedded_file(path)), defect, "");
  }
  return all;
}

}  // namespace

bool KnownDefect::was_seen_on(const Device& device) const {
  return std::ranges::any_of(seen_on, [&](const NamedDriver& driver) {
    const std::string_view rest =
        std::string_view(device.driver).substr(std::min(driver.version.size(), device.driver.size()));
    return device.platform == driver.platform && device.driver.starts_with(driver.version) &&
           !contains("0123456789", rest.empty() ? ' ' : rest.front());
  });
}

std::span<const KnownDefect> known_defects() {
  static const std::vector<KnownDefect> all = read_defects();
  return all;
}

const KnownDefect* find_known_defect(std::string_view name) {
  const auto found = std::ranges::find(known_defects(), name, &KnownDefect::name);
  return found != known_defects().end() ? &*found : nullptr;
}

std::string driver_text(const NamedDriver& driver) {
  return driver.version.starts_with(driver.platform) ? driver.version : text("{} {}", driver.platform, driver.version);
}

std::string defects_seen_on(const Device& device, std::string_view subject) {
  Lines names;
  for (const KnownDefect& defect : known_defects()) {
    if (defect.was_seen_on(device)) names.push_back(defect.name);
  }
  return names.empty() ? ""
                       : text("These defects were seen on {}: {}. To see which show on your machine, run: cldiag probe",
                              subject, listed(names));
}

std::map<std::string, std::string> files_of(const KnownDefect& defect) {
  const std::string folder = text("defects/{}/", defect.name);
  std::map<std::string, std::string> files;
  for (const std::string& path : defect_files()) {
    if (path.starts_with(folder) && !path.ends_with("/defect.json"))
      files[path.substr(folder.size())] = embedded_file(path);
  }
  return files;
}

Finding finding_of(const KnownDefect& defect, Confidence confidence) {
  Lines drivers;
  for (const NamedDriver& driver : defect.seen_on) drivers.push_back(driver_text(driver));
  Finding finding{Cause::driver_defect,
                  confidence,
                  {text("This is the known defect {}. {}", defect.name, defect.summary),
                   text("It was seen on {}.", listed(drivers))},
                  {},
                  {defect.workaround}};
  if (!defect.report.empty()) finding.evidence.push_back("Its public report is " + defect.report);
  finding.known = defect.name;
  return finding;
}

}  // namespace cldiag
