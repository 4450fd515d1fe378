#include "cldiag/system/kernel_log.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/process_ids.hpp"

namespace cldiag {

KernelLog::KernelLog(const std::string& file) {
  if (file.empty()) {
    system_.emplace();
    return;
  }
  // A pipe or a device may never come to an end.
  if (os::exists(file) && !os::is_file(file) && !is_among(file, {"/dev/null", "NUL"}))
    throw Refusal(text("cannot follow the kernel log in {}: it is not a regular file", file));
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
    if (read_sign(line.data())) lines.emplace_back(trim(line.data()));
  }
  return lines;
}

void KernelLog::collect(const LogOwner& owner, Experiment& experiment) {
  Evidence& evidence = experiment.evidence;
  evidence.kernel_log_read = problem().empty();
  LogOwner whose = owner;
  // A reproducer may fork, and its child's id is not known. No other program has its name.
  whose.ids_decide = !evidence.otherwise_correct && !owner.processes.empty() && os::log_shares_process_ids();
  append(window_, read());
  FaultLines sorted = sort_by_owner(window_, whose);
  // A driver may log a fault a moment after it has told the program.
  if (evidence.kernel_log_read && evidence.failed() && !evidence.cpu_device && sorted.own.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    append(window_, read());
    sorted = sort_by_owner(window_, whose);
  }
  evidence.kernel_log = sorted.own;
  experiment.other_log_lines = sorted.others;
  // No GPU's trouble explains what happened on a CPU.
  std::erase_if(evidence.kernel_log, [&](const std::string& line) {
    const LogSign sign = *read_sign(line);
    if (sign.sign == Sign::host_out_of_memory) return false;
    // Such a fault ends the work of the process that it hits.
    if (sign.sign == Sign::hardware && !evidence.failed() && (sign.reach == Reach::process || !sign.conclusive))
      return true;
    const bool both_known = sign.vendor != Vendor::other && evidence.vendor != Vendor::other;
    return evidence.cpu_device || (both_known && sign.vendor != evidence.vendor);
  });
  append(experiment.notes, unexplained_line_notes(evidence.kernel_log));
}

}  // namespace cldiag
