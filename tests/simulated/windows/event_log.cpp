// A simulated System event log, since Wine has none. Linked into a copy of cldiag.exe, it takes the place of the
// imports. Each line that the simulated driver has logged becomes a few records.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

/// The records that have not been read since the log was opened, oldest first.
std::vector<std::string> unread;

void add_record(DWORD id, const std::wstring& source, const std::wstring& driver) {
  const std::wstring names = source + L'\0' + L"COMPUTER" + L'\0';
  std::wstring texts = names + driver + L'\0';
  texts.resize((texts.size() + 3) / 2 * 2);
  EVENTLOGRECORD head{};
  head.Length = static_cast<DWORD>(sizeof head + texts.size() * sizeof(wchar_t));
  head.RecordNumber = static_cast<DWORD>(1000 + unread.size());
  head.EventID = 0x80000000 | id;  // The high bits hold the severity.
  head.NumStrings = 1;
  head.StringOffset = static_cast<DWORD>(sizeof head + names.size() * sizeof(wchar_t));
  unread.push_back(std::string(reinterpret_cast<const char*>(&head), sizeof head)
                       .append(reinterpret_cast<const char*>(texts.data()), texts.size() * sizeof(wchar_t)));
}

HANDLE WINAPI open_log(LPCWSTR /*server*/, LPCWSTR /*name*/) {
  unread.clear();
  add_record(4101, L"Display", L"before-the-run");
  std::ifstream log(std::string(std::getenv("SIM_FOLDER")) + "/kernel.log");
  for (std::string line; std::getline(log, line);) {
    add_record(4101, L"Service Control Manager", L"other-source");
    add_record(4101, L"Display", L"nvlddmkm");
    add_record(4101, L"Display", L"amdkmdag");
    add_record(4107, L"Display", L"other-event");
  }
  return &unread;
}

/// Three records a call, newest first.
BOOL WINAPI read_log(HANDLE /*log*/, DWORD /*flags*/, DWORD /*record*/, void* buffer, DWORD /*room*/, DWORD* bytes,
                     DWORD* /*needed*/) {
  *bytes = 0;
  for (int i = 0; i < 3 && !unread.empty(); ++i, unread.pop_back())
    *bytes += static_cast<DWORD>(unread.back().copy(static_cast<char*>(buffer) + *bytes, std::string::npos));
  SetLastError(ERROR_HANDLE_EOF);
  return *bytes > 0 ? TRUE : FALSE;
}

BOOL WINAPI close_log(HANDLE /*log*/) { return TRUE; }

}  // namespace

extern "C" {
decltype(&OpenEventLogW) __imp_OpenEventLogW = open_log;
decltype(&ReadEventLogW) __imp_ReadEventLogW = read_log;
decltype(&CloseEventLog) __imp_CloseEventLog = close_log;
}
