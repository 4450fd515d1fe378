#include "cldiag/os/system_log.hpp"

#include <fcntl.h>

#include <array>
#include <cstring>

#include "cldiag/os/tools.hpp"
#include "posix.hpp"

namespace cldiag::os {
namespace {

/// Kernel lines from the journal, which members of adm or systemd-journal may read where /dev/kmsg is closed.
/// Moves `cursor` behind them; it stays empty if the journal shows this user no kernel line at all.
Lines read_journal(std::string& cursor) {
  const std::string from = cursor.empty() ? "--lines=1" : "--after-cursor=" + cursor;
  Lines lines = words(tool_output({"journalctl", "-kq", "--output=cat", "--show-cursor", from}).value_or(""), '\n');
  constexpr std::string_view label = "-- cursor: ";
  if (!lines.empty() && lines.back().starts_with(label)) {
    cursor = lines.back().substr(label.size());
    lines.pop_back();
  }
  return lines;
}

}  // namespace

struct SystemLog::State {
  Descriptor messages;
  std::string journal_cursor;
  std::string problem;
};

SystemLog::SystemLog() : state_(std::make_unique<State>()) {
  state_->messages = Descriptor(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (state_->messages && lseek(state_->messages.get(), 0, SEEK_END) >= 0) return;
  const std::string reason = std::strerror(errno);
  state_->messages = Descriptor();
  read_journal(state_->journal_cursor);
  if (state_->journal_cursor.empty()) state_->problem = "/dev/kmsg: " + reason;
}

SystemLog::~SystemLog() = default;

std::string SystemLog::problem() const { return state_->problem; }

Lines SystemLog::read() {
  if (!state_->journal_cursor.empty()) return read_journal(state_->journal_cursor);
  Lines lines;
  std::array<char, 8192> record{};
  while (state_->messages) {
    const ssize_t length = ::read(state_->messages.get(), record.data(), record.size());
    if (length < 0 && errno == EPIPE) continue;  // Older records were overwritten; the next read goes on.
    if (length <= 0) break;
    lines.emplace_back(between({record.data(), static_cast<std::size_t>(length)}, ";", "\n"));
  }
  return lines;
}

}  // namespace cldiag::os
