#include "cldiag/base/shell_words.hpp"

namespace cldiag {

std::vector<ShellWord> shell_words(std::string_view line) {
  std::vector<ShellWord> all(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!quoted && line[at] == ' ') {
      all.emplace_back();
      continue;
    }
    ShellWord& word = all.back();
    word.spelling += line[at];
    if (line[at] == '\'') {
      quoted = !quoted;
      continue;
    }
    if (!quoted && line[at] == '\\' && at + 1 < line.size()) word.spelling += line[++at];
    word.value += line[at];
  }
  std::erase_if(all, [](const ShellWord& word) { return word.spelling.empty(); });
  return all;
}

}  // namespace cldiag
