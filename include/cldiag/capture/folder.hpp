// A capture as a folder.
#pragma once

#include <functional>

#include "cldiag/capture/standalone.hpp"

namespace cldiag::capture {

/// docs/capture-format.md says when it changes.
constexpr int format_version = 1;
constexpr const char* header_folder = "include";

// The names of its files.
std::string unit_file(std::size_t unit);
/// `role` is "input", "output", "expected" or "result".
std::string data_file(std::string_view role, std::size_t object);

/// The paths of those entries of a folder that have the name of a capture's file or folder.
Lines parts_of(const std::string& folder);
/// Whether writing to the path would change the capture in the folder, or one that is saved there later.
bool is_part(const std::string& path, const std::string& folder);

/// With the option that leads to the included files, from the folder as the working folder.
std::string options_in_folder(const CapturedProgram& program, const CapturedUnit& unit);

/// Refuses a folder that is damaged, too large or of a later version, and one from which a link leads outside. Before a
/// compiler gets the source of a folder that the user has named, `outside_reference` has to pass it.
Capture load(const std::string& folder);

/// Refuses a folder that already holds something, and makes one that is missing.
void claim_folder(const std::string& folder);

// These refuse if they cannot write.

/// Only the units and the included files: all that a compiler may find in its working folder.
void save_source(const CapturedProgram& program, const std::string& folder);
/// Writes what `load` reads.
void save_launch(const Capture& capture, const std::string& folder);
/// The same with the standalone program and its README. It replaces no file, and writes nothing past the limits.
void save(const Capture& capture, const std::string& folder, const Standalone& standalone);
/// In place of the capture that `save` wrote there. If the process is killed meanwhile, `load` finds one of them whole.
void replace(const Capture& capture, const std::string& folder, const Standalone& standalone);

/// The same for any files. `write` fills a folder with them, and the one that is named `last` shows that all are there.
void replace_parts(const std::string& folder, const Lines& old_parts, const std::string& last,
                   const std::function<void(const std::string&)>& write);
/// Where the files are while they are being replaced, and otherwise the folder itself.
std::string current_folder(const std::string& folder);

/// Adds the expected outputs that a folder lacks. Returns why not, or nothing.
std::string save_expected(const Capture& capture, const std::string& folder);

/// "the source of the program and 4 KiB of its data"
std::string contents_text(const Capture& capture);

}  // namespace cldiag::capture
