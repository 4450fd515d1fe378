#include "cldiag/system/log_owner.hpp"

#include <algorithm>
#include <cerrno>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/device.hpp"
#include "cldiag/evidence/log_signs.hpp"

namespace cldiag {
namespace {

struct OwnerPattern {
  std::string_view marker, id_after, name_open, name_close;
};

constexpr OwnerPattern owner_patterns[] = {
    {"pid=", "pid=", "name=", ","},                     // NVIDIA
    {"Killed process ", "Killed process ", " (", ")"},  // the out-of-memory killer
    {" pid ", " pid ", "process ", " pid"},             // amdgpu
    {"GPU HANG", " [", ", in ", " ["},                  // i915
    {"Timedout job", " [", " in ", " ["},               // xe
};

Answer is_ours(std::string_view line, const LogOwner& owner) {
  for (const OwnerPattern& pattern : owner_patterns) {
    const std::size_t at = line.find(pattern.marker);
    if (at == std::string_view::npos) continue;
    const std::optional<std::int64_t> id = leading_integer(between(line.substr(at), pattern.id_after, "\n"));
    const std::string_view name =
        between(line.substr(pattern.marker == " pid " ? 0 : at), pattern.name_open, pattern.name_close);
    if (!id || *id == 0) return Answer::unknown;
    // The kernel keeps 15 characters of a name.
    const auto same_name = [&](const std::string& own) { return own.substr(0, 15) == name; };
    if (is_among(*id, owner.processes)) return Answer::yes;
    if (name.empty()) return Answer::unknown;
    return std::any_of(owner.names.begin(), owner.names.end(), same_name) ? Answer::yes : Answer::no;
  }
  return Answer::unknown;
}

bool names_other_device(std::string_view line, const std::string& pci) {
  if (pci.empty()) return false;
  for (const std::string_view label : {"(PCI:", "amdgpu ", "i915 ", "xe "}) {
    const std::string address = lower(between(line, label, "\n").substr(0, 10));  // An Xid has no function digit.
    if (address.size() == 10 && address[4] == ':' && address[7] == ':') return !pci.starts_with(address);
  }
  return false;
}

}  // namespace

FaultLines sort_by_owner(const Lines& lines, const LogOwner& owner) {
  constexpr std::size_t most_own = 40;
  constexpr std::size_t most_others = 20;
  struct Entry {
    const std::string* line;
    Answer ours;
    LogSign sign;
  };
  FaultLines sorted;
  std::vector<Entry> entries;
  for (const std::string& line : lines) {
    const std::optional<LogSign> sign = read_sign(line);
    if (!sign) continue;
    const bool other_device = names_other_device(line, owner.pci);
    const Answer ours = is_ours(line, owner);
    if (!other_device) entries.push_back({&line, ours, *sign});
    if ((other_device || ours == Answer::no) && sorted.others.size() < most_others) sorted.others.push_back(line);
  }
  // The line that says what happened often names no process; the next one that does is part of the same fault.
  for (std::size_t i = entries.size(); i-- > 1;) {
    if (entries[i - 1].ours == Answer::unknown) entries[i - 1].ours = entries[i].ours;
  }
  std::map<std::string, int> seen;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    if (i > 0 && entry.ours == Answer::unknown) entry.ours = entries[i - 1].ours;
    if (entry.ours == Answer::no && entry.sign.sign != Sign::hardware) continue;
    // Broken hardware concerns every program on it, but the other program's name does not.
    const std::string owner_part =
        text("pid={}, name={}, ", between(*entry.line, "pid=", ","), between(*entry.line, "name=", ","));
    // One fault can print a line for each of a hundred multiprocessors.
    if (++seen[entry.sign.meaning] <= 3 && sorted.own.size() < most_own)
      sorted.own.push_back(entry.ours == Answer::no ? replaced(*entry.line, owner_part, "") : *entry.line);
  }
  return sorted;
}

}  // namespace cldiag
