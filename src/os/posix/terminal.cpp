#include "cldiag/os/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cldiag/os/this_process.hpp"

#include "cldiag/base/escape.hpp"

namespace cldiag::os {

void prepare_terminal() {}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

bool takes_escapes(std::FILE* stream) { return is_terminal(stream) && environment("TERM") != "dumb"; }

std::size_t terminal_width(std::FILE* stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::string standard_input_path() { return "/dev/stdin"; }

std::FILE* binary_input() { return stdin; }

std::string read_answer() {
  std::string answer;
  for (char c = 0; read(STDIN_FILENO, &c, 1) == 1; answer += c) {
    if (c == '\n') return answer;
  }
  return {};
}

std::string typed_path(const std::string& path) { return shell_word(path); }

}  // namespace cldiag::os
