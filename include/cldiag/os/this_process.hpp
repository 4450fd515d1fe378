#pragma once

#include <cstdint>
#include <optional>

#include "cldiag/base/text.hpp"

namespace cldiag::os {

/// main()'s arguments without the program's name, in UTF-8.
Lines program_arguments(int count, char** words);
std::string executable_path();
std::int64_t process_id();
std::optional<std::string> environment(const std::string& name);
/// Called first by cldiag's own children, and again by their forks.
void become_child();
/// Leaves without exit handlers, in which a damaged driver could crash or hang.
[[noreturn]] void exit_now(int status);
/// From here on Ctrl-C, a closed terminal and a request to terminate only set interrupted().
void catch_interrupts();
bool interrupted();

}  // namespace cldiag::os
