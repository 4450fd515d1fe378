#include "cldiag/diagnose/faults.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace cldiag {
namespace {

/// Defines in front of a source move its lines, and the same kernel may be launched from many places.
std::string identity_of(const Finding& finding) {
  const Place& place = finding.place;
  const std::string what =
      text("{}\n{}\n{}\n{}", name_of(finding.cause), place.kernel, place.name, finding.suppression);
  if (!finding.known.empty() || !finding.folder.empty()) return text("{}\n{}", what, finding.known);
  if (place.line) {
    const std::string one = text("{}:{} {}", place.path, place.path_line.value_or(0), place.source);
    const std::string other = text("{}:{} {}", place.other_path, place.other_path_line.value_or(0), place.other_source);
    return text("{}\n{}\n{}\n{}", what, place.access, std::min(one, other), std::max(one, other));
  }
  if (!place.kernel.empty() && place.other_site.empty()) return text("{}\n{}", what, place.argument.value_or(-1));
  if (!place.site.empty()) return text("{}\n{}\n{}", what, place.site, place.other_site);
  std::string sentence = finding.evidence.empty() ? "" : finding.evidence.front();
  std::erase_if(sentence, [](char c) { return contains("0123456789.,", c); });
  return text("{}\n{}\n{}", what, sentence, own_frame(place));
}

}  // namespace

std::string own_frame(const Place& place) {
  const auto is_own = [](const std::string& frame) {
    return !frame.starts_with("__") && !frame.starts_with("std::") && !contains(frame, "libc.so") &&
           !contains(frame, "libstdc++");
  };
  const auto found = std::find_if(place.callers.begin(), place.callers.end(), is_own);
  return !place.site.empty() || found == place.callers.end() ? place.site : *found;
}

void Sightings::add(const Sightings& more) {
  constexpr std::size_t most = 16;
  count += more.count;
  for (const std::string& device : more.devices) add_once(devices, device);
  for (const Sighting& one : more.first) {
    const auto is_alike = [&](const Sighting& known) {
      return known.command == one.command && known.test == one.test && known.rank == one.rank;
    };
    if (first.size() < most && std::none_of(first.begin(), first.end(), is_alike)) first.push_back(one);
  }
}

Lines fault_keys(const std::vector<Finding>& findings) {
  std::map<std::string, int> counts;
  Lines keys;
  for (const Finding& finding : findings) {
    const std::string identity = identity_of(finding);
    keys.push_back(text("{}\n{}", identity, ++counts[identity]));
  }
  return keys;
}

void FaultList::add(std::vector<Finding> more) {
  const Lines keys = fault_keys(more);
  for (std::size_t i = 0; i < more.size(); ++i) {
    const auto [entry, is_new] = positions_.try_emplace(keys[i], findings_.size());
    Lines devices = std::exchange(more[i].seen.devices, {});
    if (is_new) {
      findings_.push_back(std::move(more[i]));
    } else {
      Finding& known = findings_[entry->second];
      Sightings seen = std::exchange(known.seen, {});
      seen.add(more[i].seen);
      if (more[i].confidence < known.confidence) known = std::move(more[i]);
      known.seen = std::move(seen);
    }
    for (std::string& device : devices) {
      if (devices_.emplace(entry->second, device).second)
        findings_[entry->second].seen.devices.push_back(std::move(device));
    }
  }
}

void drop_rival_guesses(std::vector<Finding>& findings) {
  bool guessed = false;
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.confidence == Confidence::possible && std::exchange(guessed, true);
  });
}

}  // namespace cldiag
