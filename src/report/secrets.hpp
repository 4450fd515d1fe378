// Passwords and tokens, which are known by the option, key or address that they stand in.
#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag {

constexpr std::string_view removed_mark = "<removed>";

/// For free text, such as a program's output. Adds each value that it removes to `found`.
std::string without_secrets(std::string value, Lines& found);

/// For a private key whose lines are separate texts. Its first lines may have been cut off.
void remove_private_keys(Lines& lines);

/// For words that shell_word has quoted, where a value may hold spaces and quotes.
std::string command_without_secrets(const std::string& command_line, Lines& found);

}  // namespace cldiag
