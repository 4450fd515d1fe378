#include "cldiag/system/kernel_log.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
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

Lines own_lines(const Lines& lines, const LogOwner& owner) {
  constexpr std::size_t most = 40;
  struct Entry {
    const std::string* line;
    Answer ours;
    bool hardware;
  };
  std::vector<Entry> entries;
  for (const std::string& line : lines) {
    const std::optional<LogSign> sign = read_sign(line);
    if (sign && !names_other_device(line, owner.pci))
      entries.push_back({&line, is_ours(line, owner), sign->sign == Sign::hardware});
  }
  // The line that says what happened often names no process; the next one that does is part of the same fault.
  for (std::size_t i = entries.size(); i-- > 1;) {
    if (entries[i - 1].ours == Answer::unknown) entries[i - 1].ours = entries[i].ours;
  }
  Lines kept;
  std::map<std::string, int> seen;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    if (i > 0 && entry.ours == Answer::unknown) entry.ours = entries[i - 1].ours;
    if (entry.ours == Answer::no && !entry.hardware) continue;
    // Broken hardware concerns every program on it, but the other program's name does not.
    const std::string owner_part =
        text("pid={}, name={}, ", between(*entry.line, "pid=", ","), between(*entry.line, "name=", ","));
    // One fault can print a line for each of a hundred multiprocessors.
    if (++seen[read_sign(*entry.line)->meaning] <= 3 && kept.size() < most) {
      kept.push_back(entry.ours == Answer::no ? replaced(*entry.line, owner_part, "") : *entry.line);
    }
  }
  return kept;
}

KernelLog::KernelLog(const std::string& file) {
  if (file.empty()) {
    system_.emplace();
    return;
  }
  file_ = os::open_file(file, "rb");
  if (!file_ || std::fseek(file_.get(), 0, SEEK_END) != 0) {
    throw Refusal(text("cannot follow the kernel log in {}: {}", file, std::strerror(errno)));
  }
}

std::string KernelLog::problem() const { return system_ ? system_->problem() : ""; }

Lines KernelLog::read() {
  if (system_) return system_->read();
  Lines lines;
  std::clearerr(file_.get());
  for (std::array<char, 2048> line{}; std::fgets(line.data(), line.size(), file_.get()) != nullptr;) {
    lines.emplace_back(trim(line.data()));
  }
  return lines;
}

void KernelLog::collect(const LogOwner& owner, Experiment& experiment) {
  Evidence& evidence = experiment.evidence;
  evidence.kernel_log_read = problem().empty();
  Lines lines = read();
  // A driver may log a fault a moment after it has told the program.
  if (evidence.kernel_log_read && evidence.failed() && !evidence.cpu_device && own_lines(lines, owner).empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    for (std::string& line : read()) lines.push_back(std::move(line));
  }
  evidence.kernel_log = own_lines(lines, owner);
  for (const std::string& line : lines) {
    const bool others = read_sign(line) && (is_ours(line, owner) == Answer::no || names_other_device(line, owner.pci));
    if (others && experiment.other_log_lines.size() < 20) experiment.other_log_lines.push_back(line);
  }
  // No GPU's trouble explains what happened on a CPU.
  std::erase_if(evidence.kernel_log, [&](const std::string& line) {
    const LogSign sign = *read_sign(line);
    if (sign.sign == Sign::host_out_of_memory) return false;
    const bool both_known = sign.vendor != Vendor::other && evidence.vendor != Vendor::other;
    return evidence.cpu_device || (both_known && sign.vendor != evidence.vendor);
  });
}

}  // namespace cldiag
