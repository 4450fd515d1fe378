// The folders that cldiag writes: one in which a compiler works, and one for the user, whose files change as a whole.
#pragma once

#include <functional>

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

// The names in a compiler's folder.
constexpr const char* header_folder = "include";
std::string unit_file(std::size_t unit);

/// With the option that leads to the included files, from the compiler's folder as the working folder.
std::string options_in_folder(const CapturedProgram& program, const CapturedUnit& unit);

/// Only the units and the included files: all that a compiler may find in its working folder. Refuses if it cannot.
void save_source(const CapturedProgram& program, const std::string& folder);

/// Refuses a folder that already holds something, and makes one that is missing.
void claim_folder(const std::string& folder);

/// While a folder's files are being replaced one by one, this folder in it holds all the new ones.
constexpr const char* newest_folder = "cldiag-newest";
/// Where the files are while they are being replaced, and otherwise the folder itself.
std::string current_folder(const std::string& folder);

/// It fills the folder that it is given.
using WriteParts = std::function<void(const std::string&)>;

// These refuse if they cannot write. The file that is named `last` shows that all are there.

/// It leaves each file alone that is there already.
void add_parts(const std::string& folder, const std::string& last, const WriteParts& write);
/// If the process is killed meanwhile, `current_folder` has the old files or the new ones.
void replace_parts(const std::string& folder, const Lines& old_parts, const std::string& last, const WriteParts& write);

}  // namespace cldiag::capture
