#include "cldiag/os/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdlib>

#include "cldiag/base/text.hpp"
#include "win32.hpp"

namespace cldiag::os {
namespace {

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

}  // namespace

void prepare_terminal() {
  // The C library would hand a console one byte at a time, and older consoles garble a character that comes so.
  std::setvbuf(stdout, nullptr, _IOFBF, 1 << 16);
  // The code page is the console's, and outlives this process.
  static const UINT before = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8) != 0) std::atexit([] { SetConsoleOutputCP(before); });
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool takes_escapes(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::size_t terminal_width(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  return GetConsoleScreenBufferInfo(handle_of(stream), &screen) != 0 ? screen.srWindow.Right - screen.srWindow.Left : 0;
}

std::string standard_input_path() {
  std::wstring path(32768, L'\0');
  path.resize(GetFinalPathNameByHandleW(GetStdHandle(STD_INPUT_HANDLE), path.data(), 32768, 0));
  return narrow(path.starts_with(LR"(\\?\)") && path.find(L':') == 5 ? path.substr(4) : path);
}

std::FILE* binary_input() {
  _setmode(_fileno(stdin), _O_BINARY);
  return stdin;
}

std::string read_answer() {
  std::array<char, 256> line{};
  return std::fgets(line.data(), static_cast<int>(line.size()), stdin) != nullptr ? line.data() : "";
}

std::string typed_path(const std::string& path) {
  // Within double quotes both shells still expand these. Single quotes work only in PowerShell.
  if (path.find_first_of("$`%!\"") != npos || path.ends_with('\\')) return "'" + replaced(path, "'", "''") + "'";
  return path.find_first_of(" &()[]{}^=;,'@#") != npos ? "\"" + path + "\"" : path;
}

}  // namespace cldiag::os
