#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cldiag {

struct ShellWord {
  std::string spelling;  ///< With its quotes.
  std::string value;
};

/// Takes apart a line whose words shell_word has quoted.
std::vector<ShellWord> shell_words(std::string_view line);

}  // namespace cldiag
