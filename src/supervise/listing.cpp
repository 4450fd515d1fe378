#include "cldiag/supervise/listing.hpp"

#include "cldiag/base/numbers.hpp"

namespace cldiag {
namespace {

/// Moves the properties that cldiag itself goes by into their own fields.
void interpret(Device& device) {
  const auto take = [&](const char* key) {
    auto node = device.properties.extract(key);
    return node ? node.mapped() : "";
  };
  device.name = take("name");
  device.driver = take("driver");
  device.version = take("version");
  device.type = take("type");
  device.pci = take("pci");
  device.extensions = words(take("extensions"));
  device.memory_bytes = parse_quantity(take("global_memory")).value_or(0);
  device.shares_host_memory = take("unified_memory") != "0" || device.is_cpu();
  const std::int64_t id = leading_integer(take("vendor_id")).value_or(0);
  if (!device.is_cpu()) device.vendor = vendor_with(id);
}

}  // namespace

Listing list_platforms(const ChildTask& task) {
  Progress progress("looking for devices");
  const ChildRun run = run_child(task, progress);
  Listing listing;
  listing.output = run.output;
  std::string call = "loading";
  for (const Entry& entry : run.moment.entries) {
    if (entry.topic == "call") call = entry.key;
    if (entry.topic == "loader") listing.loader = entry.text;
    if (entry.topic == "cannot-run") listing.failure = text("{} cannot run a simple kernel", entry.key);
    if (entry.topic == "no-loader") listing.loader_problem = entry.text;
    if (entry.topic == "platform") listing.platforms.push_back({entry.key, entry.text, entry.whole<int>()});
    if (listing.platforms.empty()) continue;
    std::vector<Device>& devices = listing.platforms.back().devices;
    if (entry.topic == "device") devices.push_back({"", listing.platforms.back().name});
    if (entry.topic == "property" && !devices.empty()) devices.back().properties[entry.key] = entry.text;
  }
  if (!run.crash.empty()) listing.failure = text("{} in {}", run.crash, call);
  if (run.hung_for) listing.failure = text("hangs in {}", call);
  if (run.interrupted) listing.failure = "interrupted";
  if (!listing.failure.empty())
    listing.outcome = run.hung_for ? Outcome::hang : run.crash.empty() ? Outcome::error : Outcome::crash;
  // The device that was being asked is only half known.
  if (!listing.failure.empty() && call == "clGetDeviceInfo" && !listing.platforms.empty() &&
      !listing.platforms.back().devices.empty()) {
    listing.platforms.back().devices.pop_back();
  }
  for (Platform& platform : listing.platforms)
    std::for_each(platform.devices.begin(), platform.devices.end(), interpret);
  return listing;
}

}  // namespace cldiag
