#pragma once

#include <cstddef>
#include <cstdio>
#include <string>

namespace cldiag::os {

/// Makes the terminal take UTF-8.
void prepare_terminal();
bool is_terminal(std::FILE* stream);
/// Whether the stream is a terminal that understands colour and cursor sequences.
bool takes_escapes(std::FILE* stream);
/// 0 if the stream is no terminal.
std::size_t terminal_width(std::FILE* stream);
/// A path as one word of a command for the user to type.
std::string typed_path(const std::string& path);
/// Standard input, with no translation of its bytes.
std::FILE* binary_input();
/// A path that leads to the file that standard input was redirected from, if it was.
std::string standard_input_path();
/// A line from standard input; empty at its end and on Ctrl-C.
std::string read_answer();

}  // namespace cldiag::os
