#include "cldiag/os/system_log.hpp"

#include <algorithm>
#include <optional>

#include "win32.hpp"

namespace cldiag::os {
namespace {

constexpr DWORD display_reset = 4101;

/// The message is in the user's language, so the id decides. Its first string is the driver's name.
std::optional<std::string> reset_line(const EVENTLOGRECORD& record) {
  const auto* const texts = reinterpret_cast<const wchar_t*>(&record);
  const std::wstring_view source = texts + sizeof record / sizeof(wchar_t);
  if ((record.EventID & 0xFFFF) != display_reset || source != L"Display") return std::nullopt;
  return "Display event 4101: " + (record.NumStrings > 0 ? narrow(texts + record.StringOffset / sizeof(wchar_t)) : "");
}

/// Shows `visit` the System log's records, newest first, while it returns true. Returns why not, or nothing.
template <class Visit>
std::string read_backwards(Visit visit) {
  const std::unique_ptr<void, decltype(&CloseEventLog)> log(OpenEventLogW(nullptr, L"System"), CloseEventLog);
  if (!log) return last_error();
  constexpr DWORD most_bytes = 0x7FFF0;  // The call takes no more.
  std::vector<DWORD> buffer(most_bytes / sizeof(DWORD));
  for (DWORD bytes = 0, needed = 0; ReadEventLogW(log.get(), EVENTLOG_SEQUENTIAL_READ | EVENTLOG_BACKWARDS_READ, 0,
                                                  buffer.data(), most_bytes, &bytes, &needed) != 0;) {
    for (DWORD at = 0; at < bytes;) {
      const auto& record = *reinterpret_cast<const EVENTLOGRECORD*>(buffer.data() + at / sizeof(DWORD));
      if (record.Length == 0 || !visit(record)) return "";
      at += record.Length;
    }
  }
  return GetLastError() == ERROR_HANDLE_EOF ? "" : last_error();
}

}  // namespace

struct SystemLog::State {
  std::string problem;
  DWORD last_seen = 0;
};

SystemLog::SystemLog() : state_(std::make_unique<State>()) {
  const std::string problem = read_backwards([&](const EVENTLOGRECORD& newest) {
    state_->last_seen = newest.RecordNumber;
    return false;
  });
  if (!problem.empty()) state_->problem = "the System event log: " + problem;
}

SystemLog::~SystemLog() = default;

std::string SystemLog::problem() const { return state_->problem; }

Lines SystemLog::read() {
  Lines lines;
  if (!state_->problem.empty()) return lines;
  read_backwards([&, known = state_->last_seen](const EVENTLOGRECORD& record) {
    if (record.RecordNumber <= known) return false;
    state_->last_seen = std::max(state_->last_seen, record.RecordNumber);
    if (std::optional<std::string> line = reset_line(record)) lines.insert(lines.begin(), std::move(*line));
    return true;
  });
  return lines;
}

}  // namespace cldiag::os
