#include "cldiag/system/log_owner.hpp"

#include <algorithm>
#include <map>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/device.hpp"
#include "cldiag/evidence/log_signs.hpp"

namespace cldiag {
namespace {

struct OwnerPattern {
  std::string_view marker, id_after, name_open, name_close;
  bool may_be_thread = false;
};

constexpr OwnerPattern owner_patterns[] = {
    {"pid=", "pid=", "name=", ","},                     // NVIDIA
    {"Killed process ", "Killed process ", " (", ")"},  // the out-of-memory killer
    {"process ", " pid ", "process ", " pid "},         // amdgpu
    {"Process ", " pid ", "Process ", " pid "},         // amdgpu, in newer kernels
    {"GPU HANG", " [", ", in ", " [", true},            // i915
    {"Timedout job", " [", " in ", " [", true},         // xe
};

Answer is_ours(std::string_view line, const LogOwner& owner) {
  const std::optional<LoggedProcess> process = process_named_in(line);
  if (!process) return Answer::unknown;
  if (is_among(process->id, owner.processes)) return Answer::yes;
  if (owner.ids_decide && !process->may_be_thread) return Answer::no;
  if (process->name.empty()) return Answer::unknown;
  // The kernel keeps 15 characters of a name.
  const auto same_name = [&](const std::string& own) { return own.substr(0, 15) == process->name; };
  return std::any_of(owner.names.begin(), owner.names.end(), same_name) ? Answer::yes : Answer::no;
}

bool names_other_device(std::string_view line, const std::string& pci) {
  if (pci.empty()) return false;
  for (const std::string_view label : {"(PCI:", "nvidia ", "amdgpu ", "i915 ", "xe "}) {
    const std::string address = lower(between(line, label, "\n").substr(0, 10));  // An Xid has no function digit.
    if (address.size() == 10 && address[4] == ':' && address[7] == ':') return !pci.starts_with(address);
  }
  return false;
}

struct Entry {
  std::string line;
  Answer ours;
  LogSign sign;
};

/// Most lines of a fault name no process, and belong to the one that another line of that fault names.
void share_owners(std::vector<Entry>& entries) {
  const auto inherit = [](Entry& entry, const Entry& from) {
    if (entry.ours == Answer::unknown) entry.ours = from.ours;
  };
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].sign.continues) inherit(entries[i], entries[i - 1]);
  }
  for (std::size_t i = entries.size(); i-- > 1;) inherit(entries[i - 1], entries[i]);
  for (std::size_t i = 1; i < entries.size(); ++i) inherit(entries[i], entries[i - 1]);
}

/// Whether the driver says that a memory error hit other processes only.
bool contained_elsewhere(const std::vector<Entry>& entries, const LogOwner& owner) {
  const auto contained_to = [&](Answer ours) {
    return std::any_of(entries.begin(), entries.end(),
                       [&](const Entry& entry) { return entry.sign.contained && is_ours(entry.line, owner) == ours; });
  };
  return contained_to(Answer::no) && !contained_to(Answer::yes);
}

std::string without_process(const std::string& line) {
  const std::optional<LoggedProcess> process = process_named_in(line);
  return process ? replaced(line, text("pid={}, name={}, ", process->id, process->name), "") : line;
}

}  // namespace

std::optional<LoggedProcess> process_named_in(std::string_view line) {
  for (const OwnerPattern& pattern : owner_patterns) {
    const std::size_t at = line.find(pattern.marker);
    if (at == std::string_view::npos) continue;
    const std::int64_t id = leading_integer(between(line.substr(at), pattern.id_after, "\n")).value_or(0);
    if (id <= 0) continue;
    return LoggedProcess{id, std::string(between(line.substr(at), pattern.name_open, pattern.name_close)),
                         pattern.may_be_thread};
  }
  return std::nullopt;
}

FaultLines sort_by_owner(const Lines& lines, const LogOwner& owner) {
  constexpr std::size_t most_own = 40;
  constexpr std::size_t most_others = 20;
  FaultLines sorted;
  std::vector<Entry> entries;
  for (const std::string& line : lines) {
    const std::optional<LogSign> sign = read_sign(line);
    if (!sign) continue;
    const bool other_device = names_other_device(line, owner.pci);
    const Answer ours = is_ours(line, owner);
    if (!other_device) entries.push_back({line, ours, *sign});
    if ((other_device || ours == Answer::no) && sorted.others.size() < most_others) sorted.others.push_back(line);
  }
  share_owners(entries);
  const bool elsewhere = contained_elsewhere(entries, owner);
  std::map<std::string, int> seen;
  for (const Entry& entry : entries) {
    if (entry.sign.reach == Reach::process && entry.ours == Answer::no) continue;
    if (elsewhere && (entry.sign.contained || entry.sign.reach == Reach::device_unless_contained)) continue;
    // One fault can print a line for each of a hundred multiprocessors.
    const int count = ++seen[entry.sign.meaning];
    if (count > 3 || (sorted.own.size() >= most_own && (count > 1 || entry.sign.sign != Sign::hardware))) continue;
    // Broken hardware concerns every program on it, but the other program's name does not.
    sorted.own.push_back(entry.ours == Answer::no ? without_process(entry.line) : entry.line);
  }
  return sorted;
}

Lines unexplained_line_notes(const Lines& lines) {
  Lines notes;
  Lines meanings;
  for (const LogSign& sign : read_signs(lines)) {
    if (sign.sign != Sign::unexplained || is_among(sign.meaning, meanings)) continue;
    meanings.push_back(sign.meaning);
    notes.push_back(text("cldiag cannot tell the cause of this line, so a hardware fault is not ruled out{}: {}",
                         sign.vendor == Vendor::nvidia ? ". Look it up in NVIDIA's Xid catalogue" : "", sign.line));
  }
  return notes;
}

}  // namespace cldiag
