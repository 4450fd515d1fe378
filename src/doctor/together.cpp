// Drivers that pass alone, in one process.
#include <algorithm>

#include "checks.hpp"
#include "cldiag/supervise/listing.hpp"
#include "loading.hpp"

namespace cldiag::doctor {
namespace {

Lines missing_from(const Listing& listing, const std::vector<Driver>& drivers) {
  Lines missing;
  for (const Driver& driver : drivers) {
    for (const std::string& name : driver.platforms) {
      const auto same = [&](const Platform& platform) {
        return platform.name == name && (driver.devices == 0 || !platform.devices.empty());
      };
      if (std::none_of(listing.platforms.begin(), listing.platforms.end(), same)) add_once(missing, name);
    }
  }
  return missing;
}

/// What goes wrong with these drivers in one process; empty if nothing does.
Listing try_together(const std::vector<Driver>& drivers, double timeout) {
  ChildTask task{"enumerate", {{"exercise", "yes"}}, {}, timeout};
  for (const Driver& driver : drivers) add_once(task.drivers, driver.icd.library);
  Listing listing = list_platforms(task);
  const Lines missing = missing_from(listing, drivers);
  if (listing.failure.empty() && !missing.empty())
    listing.failure = text("{} is missing, and so cannot run a kernel", listed(missing));
  return listing;
}

}  // namespace

Check check_together(const std::vector<Driver>& healthy, double timeout) {
  Check check{"together"};
  Listing failed = try_together(healthy, timeout);
  if (failed.failure.empty()) {
    check.notes = {"All the drivers work together in one process."};
    return check;
  }
  std::vector<Driver> culprits = healthy;
  // Leave out each driver that the failure does not need.
  for (std::size_t i = culprits.size(); i-- > 0 && culprits.size() > 2;) {
    std::vector<Driver> fewer = culprits;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (Listing listing = try_together(fewer, timeout); !listing.failure.empty()) {
      culprits = fewer;
      failed = listing;
    }
  }
  Lines origins;
  for (const Driver& driver : culprits)
    origins.push_back(driver.icd.origin.ends_with(".icd") ? driver.icd.origin : driver.icd.library);
  check.outcome = failed.outcome;
  check.fail(
      with_output(text("{} each work alone, but fail together in one process: {}.", listed(origins), failed.failure),
                  failed.output),
      {"Give each program only one of them. Copy its .icd file to a folder, and name that folder in OCL_ICD_VENDORS.",
       "To write a ticket, run: cldiag run mixed-platforms --report ticket.md"},
      Confidence::certain, Cause::platform_conflict);
  return check;
}

Check check_as_programs_see_it(const Inventory& inventory, const std::vector<Driver>& healthy, double timeout) {
  Check check{"environment"};
  if (std::any_of(inventory.drivers.begin(), inventory.drivers.end(),
                  [](const Driver& driver) { return driver.loading != Outcome::ok; }))
    return {check.name, Outcome::skipped, {"a driver fails while it loads"}};
  const Listing listing = list_platforms({"enumerate", {}, {""}, timeout});
  for (const Driver& driver : healthy) {
    const Lines missing = missing_from(listing, {driver});
    if (missing.empty()) continue;
    const bool ignored = driver.icd.origin == "OCL_ICD_FILENAMES";
    check.fail(
        {text("{} works when cldiag registers it, but a program started from here does not see it.", listed(missing)),
         ignored ? text("It is named only in OCL_ICD_FILENAMES, which this loader does not read: {}", inventory.loader)
                 : text("The loader, {}, may look in another folder and not read {}.", inventory.loader,
                        driver.icd.origin)},
        {"Name it in an .icd file in a folder, and name that folder, with a closing slash, in OCL_ICD_VENDORS."},
        ignored ? Confidence::certain : Confidence::possible);
  }
  if (check.findings.empty())
    check.notes = {"Programs that use this loader and this environment see the same platforms.",
                   "To examine a program that brings "
                   "its own, run: cldiag doctor -- PROGRAM"};
  return check;
}

}  // namespace cldiag::doctor
