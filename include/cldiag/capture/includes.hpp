// Makes a program's source independent of the folders that it was built in.
#pragma once

#include <functional>

#include "cldiag/evidence/capture.hpp"
#include "cldiag/evidence/launch.hpp"

namespace cldiag::capture {

/// Nothing for a file that is missing, or is not as the build saw it.
using ReadFile = std::function<std::optional<std::string>(const std::string& path)>;

/// Takes in every file that the source may include, whatever its conditions are, and points each directive at the copy.
/// Lines keep their numbers.
CapturedProgram self_contained(const ProgramSource& source, const ReadFile& read);

/// Whether it can only be the name of a file in the folder at hand, on Linux and on Windows.
bool is_plain_name(std::string_view name);

}  // namespace cldiag::capture
