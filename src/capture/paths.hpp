// Which names and build options can lead out of a capture's folder, on Linux or on Windows.
#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::capture {

bool has_separator(std::string_view name);
bool leads_outside(std::string_view name);

/// The options as a driver that knows no quotes splits them, and without their quotes.
Lines bare_words(std::string_view options);

/// The first word of the options with which some driver's compiler could be made to read or write a file, or to lex
/// in another way than `lex` does. Empty if there is none. `files` are those in that compiler's working folder.
std::string unsafe_option(std::string_view options, const Lines& files);

}  // namespace cldiag::capture
